"""`clozeplaus study`, `backup` and `restore`, and the launcher's refusals."""

import csv
import io
import socket
import sys

import pytest

from clozeplaus import cli as commands
from clozeplaus.studies import data, manage, raters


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
    assert run("study", "list").splitlines()[1].split() == ["Tea", "1", "1", "2", "2"]

    link = run("study", "invite", "Tea", "C", "--url", "http://127.0.0.1:9/").strip()
    assert link == f"C\thttp://127.0.0.1:9/rate?invite={raters.invite('Tea', 'C')}"
    run("study", "revoke", "Tea", "C")
    assert raters.opened(run("study", "open-link", "Tea").strip().partition("=")[2]).name == "Tea"
    run("study", "exclude", "Tea", "b", "--reason", "careless")
    assert run("study", "raters", "Tea").splitlines()[2].endswith("careless")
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
    assert data.load("Tea").ratings["excluded"].tolist() == [False, False]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("create tea", "already"),
        ("create Coffee -k 0", "Give a number from 1"),
        ("add Coffee --examples", "choose one of: “Tea”"),
        ("add Tea", "Give one source"),
        ("add Tea --examples --checks", "known answer"),
        ("add Tea --claire dev", "data fetch"),
        ("export Tea --out tea.pdf", "End its name in"),
        ("exclude Tea Nobody --reason x", "no rater “Nobody”"),
    ],
)
def test_a_mistake_exits_2_with_its_remedy(run, arguments, message):
    manage.create("Tea")
    assert message in run("study", *arguments.split(), status=2)


def test_there_is_no_backup_of_a_database_that_does_not_exist(run, home):
    assert "Check CLOZEPLAUS_HOME" in run("backup", status=2)
    assert not home.exists()


def test_a_port_in_use_is_named(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in run("--port", port, status=2)
        assert f"Port {port} is in use" in run("app", "--port", port, status=2)
