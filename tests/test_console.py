"""What commands print, on any terminal and into any file."""

import io
import sys

import pytest

from clozeplaus.cli import console


@pytest.mark.parametrize(
    ("encoding", "expected"),
    [
        ("utf-8", "ρ −0.2 “crème” 鍋"),
        ("cp1252", r"rho -0.2 “crème” \u934b"),
        ("ascii", r'rho -0.2 "cr\xe8me" \u934b'),
    ],
)
def test_what_an_encoding_lacks_is_spelt_out(monkeypatch, encoding, expected):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding))
    monkeypatch.setattr(sys, "stderr", io.StringIO())
    console.tolerate_narrow_encodings()
    console.say("ρ −0.2 “crème” 鍋")
    sys.stdout.seek(0)
    assert sys.stdout.read() == f"{expected}\n"


def test_a_command_survives_redirection_on_windows(cli, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    done = cli("score", "Boil ___.", "-f", "ρ−鍋", "--model", "tfidf-nb")
    assert done.returncode == 0, done.stderr
    assert r"rho-\u934b" in done.stdout


def test_a_cell_cannot_steer_the_terminal_or_forge_a_row(capsys):
    console.print_table(["rater", "n"], [["\x1b[2Ja\nb", "1"], ["鍋", "2"]])
    assert capsys.readouterr().out.splitlines() == [
        "rater       n",
        r"\x1b[2Ja b  1",
        "鍋          2",
    ]
