"""A study's scale and its other rules."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import indent

import pytest

from clozeplaus import study_rules
from clozeplaus.errors import InputError
from clozeplaus.items import Verdict
from clozeplaus.rating_scale import RatingScale
from clozeplaus.store.db import revisions
from clozeplaus.studies import data, manage, practice, quality
from tests.conftest import ROOT
from tests.store.making import STUDY, items, pilot, rate, rater


def change(**typed):
    return manage.change(pilot(), **study_rules.parsed(manage.find(STUDY), typed))


@pytest.mark.parametrize(
    ("text", "bands", "tolerance"),
    [
        ("1-5", (2.5, 4), 1),
        ("1–7", (3.25, 5.5), 1.5),
        ("0 to 4", (1.5, 3), 1),
        ("0-1", (0.375, 0.75), 0.5),
    ],
)
def test_verdicts_and_checks_follow_the_scale(text, bands, tolerance):
    scale = RatingScale.parse(text)
    assert (scale.bands, quality.check_tolerance(scale)) == (bands, tolerance)
    means = bands[0], bands[0] + 0.01, bands[1]
    assert list(map(scale.verdict, means)) == list(Verdict)
    assert (scale.to_five(scale.low), scale.to_five(scale.high)) == (1, 5)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"scale": "7-1"}, "lower and then a higher"),
        ({"scale": "0-100"}, "from 0 to 10"),
        ({"scale": "-3-3"}, "cannot run from -3 to 3"),
        ({"scale": "seven"}, "LOW-HIGH"),
        ({"labels": "a|b|c"}, "number of labels is 3"),
        ({"completion_url": "javascript:alert(1)"}, "not a web address"),
        ({"participant_questions": "How old are you?"}, "no name for its column"),
        ({"participant_questions": "age: A?\nAge: B?"}, "Two questions"),
        ({"required_percent": 101}, "from 0 to 100"),
    ],
)
def test_a_bad_rule_changes_nothing(typed, cause):
    before = manage.create(STUDY)
    with pytest.raises(InputError, match=cause):
        change(cap=3, **typed)
    assert manage.find(STUDY) == before


def test_known_answers_move_with_the_scale_until_the_first_rating(database):
    manage.create(STUDY)
    manage.add_items(pilot(), items(1, gold=[5, 3, 1.5]))
    practice.add(pilot(), "Stir with a ___.", "spoon", 5, "It is what spoons are for.")
    change(labels="awful, bad, fair, good, great")
    (note,) = change(scale="1-7")
    found = manage.find(STUDY)
    assert "mapped from 1–5 to 1–7" in note
    assert found.scale.point_labels == ("awful", "", "", "", "", "", "great")
    assert "7: they make complete sense" in found.guidelines
    assert data.load(pilot()).fillers["gold"].tolist() == [7, 4, 1.75]
    assert practice.of_study(found)[0].expected == 7
    rate(rater("Anna"), value=lambda turn: 7)
    assert change(labels="no|yes") == []
    for fixed in ({"scale": "1-5"}, {"latin_square": True}):
        with pytest.raises(InputError, match="create a new study"):
            change(**fixed)


def test_rules_come_back_from_their_typed_form():
    manage.create(STUDY)
    change(
        scale="0-2",
        labels="no, never||yes",
        participant_questions="age: Your age: roughly? | <30 | 30+",
    )
    rules = study_rules.changed(manage.find(STUDY))
    assert rules.participant_questions[0].options == ("<30", "30+")
    typed = study_rules.parsed(study_rules.DEFAULT_RULES, study_rules.typed(rules))
    assert study_rules.changed(study_rules.DEFAULT_RULES, **typed) == rules


EXTENDED = """
import sys
from streamlit.testing.v1 import AppTest
from clozeplaus import cli

commands = "create Tea --break-every 20, show Tea, show Tea --json, set Tea --break-every -1"
for arguments in commands.split(","):
    sys.argv = ["clozeplaus", "study", *arguments.split()]
    try:
        cli.main()
    except SystemExit:
        pass
tab = AppTest.from_string(default_timeout=120, script='''
from clozeplaus.studies import manage
from clozeplaus.ui.studies import rules
rules.show(manage.find("Tea"))''').run()
print([(field.label, field.value) for field in tab.number_input])
"""


@pytest.mark.slow
def test_the_manuals_example_of_a_new_setting_works(tmp_path):
    manual = (ROOT / "docs" / "development.md").read_text("utf-8")
    section = manual.partition("Adding a study setting")[2]
    field, migration = re.findall(r"```python\n(.*?)```", section, re.DOTALL)[:2]
    package = shutil.copytree(
        ROOT / "clozeplaus", tmp_path / "clozeplaus", copy_function=link_large
    )
    rules, method = package / "study_rules.py", "    def question_about"
    rules.write_text(
        rules.read_text("utf-8").replace(method, indent(field, "    ") + method), "utf-8"
    )
    header = "import sqlalchemy as sa\nfrom alembic import op\n"
    header += f"revision, down_revision = 'next', '{revisions.known()[0]}'\n"
    (package / "store/db/migrations/versions/next.py").write_text(header + migration)
    done = subprocess.run(
        [sys.executable, "-c", EXTENDED], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    for shown in ("break every: 20", '"break_every": 20', "('Items between breaks', 20)"):
        assert shown in done.stdout
    assert "“Items between breaks” cannot be -1" in done.stderr


def link_large(source, target):
    (os.symlink if Path(source).stat().st_size > 1e6 else shutil.copy2)(source, target)
