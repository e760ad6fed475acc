"""`clozeplaus study`, `backup` and `restore`, and the launcher's refusals."""

import csv
import io
import os
import socket
import sys

import pytest

from clozeplaus import cli as commands
from clozeplaus.studies import data, manage, model_choice, raters
from tests.store.making import STUDY, pilot, press, rate, rater, study


@pytest.fixture
def run(monkeypatch, capsys):
    """The command in this process, which is quicker: returns what it printed."""

    def call(*arguments, status=0, typed=""):
        monkeypatch.setattr(sys, "argv", ["clozeplaus", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as ended:
            commands.main()
        printed = capsys.readouterr()
        assert ended.value.code == status, printed.err
        return printed.err if status else printed.out

    return call


def test_a_study_from_creation_to_deletion(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "items.csv").write_text("id,sentence,filler1,filler2\nt,Brew ___.,tea,sand\n")
    (tmp_path / "given.csv").write_text("rater,item,filler,rating\nA,t,tea,5\nB,t,tea,1\n")
    (tmp_path / "rules.txt").write_text("Be fair.")
    run("study", "create", "Tea", "-k", 2, "--cap", 9, "--guidelines", "rules.txt")
    run("study", "set", "tea", "--cap", 0)
    found = manage.find("Tea")
    assert (found.raters_per_item, found.cap, found.guidelines) == (2, None, "Be fair.")
    assert run("study", "add", "Tea", "items.csv") == "Items added: 1.\n"
    assert "added: 0" in run("study", "add", "Tea", "items.csv")
    run("study", "add-ratings", "Tea", "given.csv", "--not-blind")
    assert run("study", "list").splitlines()[1].split() == [
        "Tea",
        "1",
        "0",
        "2",
        "2",
    ]  # no “sand” yet

    link = run("study", "invite", "Tea", "C", "--url", "http://127.0.0.1:9/").strip()
    assert link == f"C\thttp://127.0.0.1:9/rate?invite={raters.invite(manage.find('Tea'), 'C')}"
    run("study", "revoke", "Tea", "C")
    assert run("study", "open-link", "Tea").endswith(f"open={manage.find('Tea').open_token}\n")
    run("study", "exclude", "Tea", "b", "--reason", "careless")
    assert "careless" in run("study", "raters", "Tea").splitlines()[2].split()
    run("study", "export", "Tea", "--out", "out.csv")
    rows = csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text("utf-8-sig")))
    assert [(row["rater"], row["blind"].lower(), row["reason"]) for row in rows] == [
        ("A", "false", ""),
        ("B", "false", "careless"),
    ]
    run("study", "include", "Tea", "B")

    backup = run("backup").strip()
    assert "ratings: 2" in run("study", "delete", "Tea", typed="n\n", status=1)
    run("study", "delete", "Tea", typed="y\n")
    assert manage.list_studies() == []
    run("restore", backup)
    assert data.load(manage.find("Tea")).ratings["excluded"].tolist() == [False, False]


def test_a_design_is_set_and_shown(run, tmp_path):
    (tmp_path / "consent.txt").write_text("I agree.\nFreely.")
    (tmp_path / "practice.csv").write_text(
        "sentence,filler,gold,explanation\nEat ___.,sand,0,No.\n"
    )
    design = ["--scale", "0-4", "--labels", "no,yes", "--latin-square", "--status", "draft"]
    run("study", "create", "Tea", *design, "--consent", tmp_path / "consent.txt")
    run("study", "set", "Tea", "--ask", "age: Age? | young | old", "--model", "tfidf-nb")
    assert run("study", "practice", "Tea", tmp_path / "practice.csv").endswith("0         No.\n")
    lines = run("study", "show", "Tea").splitlines()
    assert {"scale: 0-4", "labels: no | yes", "latin square: yes", "    Freely."} < set(lines)
    assert "participant questions: age: Age? | young | old" in lines
    assert model_choice.status(manage.find("Tea")).members == ["tfidf-nb"]
    assert run("study", "list").split()[-1] == "draft"
    run("study", "set", "Tea", "--no-consent", "--ask", "", "--no-latin-square")
    found = manage.find("Tea")
    assert (found.consent, found.participant_questions, found.latin_square) == ("", (), False)
    assert (str(found.scale), found.status) == ("0–4", "draft")


def test_items_are_changed_and_own_words_merged(run):
    def study_command(command, *arguments, **options):
        return run("study", command, STUDY, *arguments, **options)

    study(1, raters_per_item=4, own_word=True)
    for name, word in {"A": "Plate", "B": "plate.", "C": "plat", "D": "hat"}.items():
        rate(rater(name), word=word, value=lambda turn, name=name: 1 if name == "A" else 5)
    merged = study_command("merge-words", 0, "plat", "--into", "Plate").splitlines()
    assert merged[1].split() == ["plate", "3", "0.75", "plat,", "plate"]
    assert data.load(pilot()).own_words["word"].tolist().count("plate") == 3
    assert len(study_command("merge-words", 0, "--undo").splitlines()) == 4
    study_command("add-filler", 0, "plate")
    assert "--keep-ratings" in study_command("correct", 0, "--title", "Pots", status=2)
    assert "title: “” → “Pots”" in study_command("correct", 0, "--title", "Pots", "--keep-ratings")
    study_command("gold", 0, "plate", 4.5)
    study_command("adjudicate", 0, "lid", 5, "--note", "A misread it")
    study_command("leave-out", 0, "moon", "A", "--reason", "a slip")
    assert study_command("more-raters", "--disputed", "--more", 1).endswith(": 1.\n")
    rows = [line.split()[:7] for line in study_command("items", "--sort", "-mean").splitlines()]
    assert rows[1] == ["0", "moon", "3", "5", "5.0", "0.0", "-"]
    assert rows[4] == ["0", "plate", "0", "5", "-", "-", "4.5"]
    study_command("erase", "D", "--yes")
    assert study_command("retire", 0) == "Items retired: 1.\n"
    shown = study_command("item", 0)
    assert shown.startswith("0 · RETIRED · corrected 2 times · Pots")
    assert "A misread it" in shown
    assert "hat" not in study_command("words")


def test_the_raters_table_has_only_columns_that_apply_and_says_yes_or_no(run):
    study(1)
    rate(rater("A"))
    assert run("study", "raters", STUDY).splitlines()[0].split()[-1] == "exclusion_reason"
    manage.change(pilot(), completion_code="C0DE")
    rater("B")
    lines = run("study", "raters", STUDY).splitlines()
    assert [line.split()[-1] for line in lines] == ["completed", "yes", "no"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")
@pytest.mark.parametrize("command", ["raters", "comments", "changes", "export"])
def test_a_table_with_raters_names_is_private(run, tmp_path, command):
    study(1)
    rate(rater("A"))
    run("study", command, STUDY, "--out", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").stat().st_mode & 0o777 == 0o600


def test_returned_submissions_are_dropped_in_one_step(run, tmp_path):
    study(2)
    rate(rater("5f3a"), 4)
    (export := tmp_path / "prolific.csv").write_text("Participant id,Status\n5f3a,RETURNED\n")
    for options, ratings in (["--dry-run"], 3), ([], 0):
        assert "dropped: 1" in run("study", "drop-returned", STUDY, export, *options)
        assert manage.completion(pilot()).ratings == ratings
    export.write_text("rater,rating\n5f3a,3\n")
    assert "demographic data" in run("study", "drop-returned", STUDY, export, status=2)


def test_raters_text_cannot_steer_the_terminal(run):
    study(1)
    odd = rater("\x1b[2Jx\u202e")
    press(odd, "flag", comment="\x1b]0;title\x07\nforged row")
    rate(odd)
    for command in (["raters"], ["participants"], ["comments"], ["item", 0], ["invite", odd.name]):
        printed = run("study", command[0], STUDY, *command[1:])
        assert "\\x1b[2Jx" in printed
        assert not {"\x1b", "\x07", "\u202e"} & set(printed)
        assert "\nforged" not in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("create Coffee --scale 0-100", "from 0 to 10"),
        ("create Coffee --model nonsense", "nonsense"),
        ("item Tea 7", "no item “7”"),
        ("practice Tea --filler x", "--sentence with --filler"),
        ("create tea", "already"),
        ("create Coffee -k 0", "Give a number from 1"),
        ("add Coffee --examples", "choose one of: “Tea”"),
        ("add Tea", "Give one source"),
        ("add Tea --examples --checks", "known answer"),
        ("add Tea --claire dev", "data fetch"),
        ("export Tea --out tea.pdf", "End its name in"),
        ("erase Tea Nobody", "no rater “Nobody”"),
        ("prolific Tea --code C --url example.org", "https://example.org"),
        ("exclude Tea Nobody --reason x", "no rater “Nobody”"),
    ],
)
def test_a_mistake_exits_2_with_its_remedy(run, arguments, message):
    manage.create("Tea")
    assert message in run("study", *arguments.split(), status=2)
    assert len(manage.list_studies()) == 1


def test_there_is_no_backup_of_a_database_that_does_not_exist(run, home):
    assert "Check CLOZEPLAUS_HOME" in run("backup", status=2)
    assert not home.exists()


def test_a_port_in_use_is_named(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in run("--port", port, status=2)
        assert f"Port {port} is in use" in run("app", "--port", port, status=2)
