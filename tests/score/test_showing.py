"""What a shell and a notebook show for one text."""

import pytest
from typer.testing import CliRunner

import clozeplaus
from clozeplaus.cli import app
from clozeplaus.errors import InputError


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["score", "Let cool."], "no blank.*`clozeplaus review`"),
        (["score", "Let ___ cool."], "no fillers.*`clozeplaus suggest`"),
        (["score", "Let ___ ___."], "write out the others.$"),
        (["predict", __file__, "--out", __file__], "--out takes a folder"),
    ],
)
def test_a_command_points_to_the_one_that_was_meant(arguments, advice):
    with pytest.raises(InputError, match=advice):
        CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_a_notebook_shows_a_ranked_table_and_the_warnings():
    result = clozeplaus.score("Bake the <i>x___.", ["<b>car", "cake"], ["tfidf-nb"])
    shown = result._repr_html_()
    assert shown.index("<td>cake</td>") < shown.index("<td>&lt;b&gt;car</td>")
    assert "touches a word in “&lt;i&gt;x___.”" in shown
