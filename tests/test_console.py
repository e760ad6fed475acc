"""What commands print, on any terminal and into any file."""

from clozeplaus.cli import console


def test_a_command_survives_redirection_on_windows(cli, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    done = cli("score", "Boil ___.", "-f", "ρ−鍋", "--model", "tfidf-nb")
    assert done.returncode == 0, done.stderr
    assert "ρ−鍋" in done.stdout


def test_a_cell_cannot_steer_the_terminal_or_forge_a_row(capsys):
    console.print_table(["rater", "n"], [["\x1b[2Ja\nb", "1"], ["鍋", "2"]])
    assert capsys.readouterr().out.splitlines() == [
        "rater       n",
        r"\x1b[2Ja b  1",
        "鍋          2",
    ]
