"""The public function, on the real weights of the light line-up."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import clozeplaus
from benchmarks import typed_cases
from clozeplaus import Verdict, scoring
from clozeplaus.datasets.examples import examples
from clozeplaus.errors import InputError, ModelError
from clozeplaus.models import fitted, table

pytestmark = pytest.mark.slow

TEXT = "Pour the batter into a greased ___ and bake it for an hour."


def scores(result, model="ensemble"):
    return {filler.text: filler.models[model].score for filler in result.fillers}


def test_fillers_come_back_in_order_with_every_models_answer():
    result = clozeplaus.score(TEXT, ["bicycle", "pan", "loaf tin"], title="How to Bake Bread")
    assert [one.text for one in result.fillers] == ["bicycle", "pan", "loaf tin"]
    assert [one.verdict for one in result.fillers] == ["IMPLAUSIBLE", "PLAUSIBLE", "PLAUSIBLE"]
    assert result.versions == scoring.versions()
    assert sum(result.weights.values()) == pytest.approx(1)
    assert max(result.weights, key=result.weights.get) == "tuned-base"
    assert "pan" in [one.text for one in result.alternatives]
    assert result.to_frame().shape == (3 * 7, 5)
    for filler in result.fillers:
        assert list(filler.models) == ["ensemble", *table.lineup()]
        assert sum(filler.probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize("rule", ["balanced", "accuracy"])
def test_scores_span_the_scale_and_never_contradict_verdicts(rule):
    results = scoring.score_items(examples(), rule=clozeplaus.results.VerdictRule(rule))
    fillers = [filler for result in results for filler in result.fillers]
    assert min(one.score for one in fillers) < 1.2 < 4.8 < max(one.score for one in fillers)
    for answer in (answer for filler in fillers for answer in filler.models.values()):
        assert 1 <= answer.score <= 5
        assert answer.verdict is Verdict.of(answer.score)


@pytest.mark.parametrize("model", ["tuned-base", "bert-base-linear"])
@pytest.mark.parametrize("text", [TEXT, "___ the oven.", "Stir well ___", "Bake for ___ minutes."])
def test_alternatives_are_five_distinct_whole_words(model, text):
    found = clozeplaus.score(text, ["it"], [model]).alternatives
    assert len({one.text.lower() for one in found}) == 5
    assert all(one.text.isalnum() for one in found)
    probabilities = [one.probability for one in found]
    assert probabilities == sorted(probabilities, reverse=True)
    assert 0 < sum(probabilities) <= 1


def test_long_text_keeps_the_part_around_the_blank_and_says_so():
    padding = "Wait a while and then check again. " * 100
    result = clozeplaus.score(f"{padding}{TEXT} {padding}", ["pan", "bicycle"])
    assert "around the blank" in result.notes[0]
    assert scores(result)["pan"] > scores(result)["bicycle"] + 1
    assert clozeplaus.score(TEXT, ["pan"]).notes == ()


def test_odd_text_is_only_text():
    fillers = ["</s>", "[SEP]", "**$8-$15**", "<b>x</b>", "😀", "\u200b", "None", "x " * 99 + "x"]
    result = clozeplaus.score(f"</s> [SEP] 😀 {TEXT}", fillers, title="[MASK] <mask> ___")
    assert [one.text for one in result.fillers] == fillers
    assert not result.failures
    assert "pan" in [one.text for one in result.alternatives]
    json.dumps(result.to_dict(), allow_nan=False)


def test_a_model_that_cannot_load_is_named_and_the_others_answer(tmp_path, monkeypatch):
    (tmp_path / "roberta-base").mkdir()
    monkeypatch.setenv("CLOZEPLAUS_CHECKPOINTS_DIR", str(tmp_path))
    result = clozeplaus.score(TEXT, ["pan", "bicycle"])
    assert list(result.failures) == ["tuned-base"]
    assert "holds no checkpoint" in result.failures["tuned-base"]
    assert "The ensemble used bert-base-linear" in result.warnings()[-1]
    rest = clozeplaus.score(TEXT, ["pan", "bicycle"], table.lineup()[1:])
    assert (scores(result), result.versions) == (scores(rest), rest.versions)
    with pytest.raises(ModelError, match="holds no checkpoint"):
        clozeplaus.score(TEXT, ["pan"], ["tuned-base"])


def test_a_damaged_or_newer_model_file_is_named(home):
    (home / "models").mkdir(parents=True)
    (home / "models" / "broken.json").write_text("{")
    (home / "models" / "future.json").write_text('{"format": 99}')
    shutil.copy(fitted.SHIPPED / "ngram-linear.json", home / "models" / "mine.json")
    result = clozeplaus.score(TEXT, ["pan"], ["mine", "broken", "future"])
    assert "damaged" in result.failures["broken"]
    assert "newer clozeplaus" in result.failures["future"]
    assert result.weights == {"mine": 1.0}


@pytest.mark.parametrize("wrong", [{"models": ["bert"]}, {"models": ["../x"]}, {"rule": "best"}])
def test_unknown_names_are_refused(wrong):
    with pytest.raises(InputError, match="There is no"):
        clozeplaus.score(TEXT, ["pan"], **wrong)


def test_eight_threads_get_what_one_gets():
    def one(item):
        return scoring.score_items([item])

    alone = [one(item) for item in examples()[:24]]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(one, examples()[:24])) == alone


@pytest.mark.parametrize(
    ("precision", "rounding"),
    [("float32", 1e-4), ("bfloat16", 0.05), ("int8", 0.15)],
    indirect=["precision"],
)
def test_a_score_ignores_other_fillers_their_order_and_the_batch(precision, rounding):
    def raw(items):
        first = scoring.score_items(items, ["tuned-base"])[0]
        return {filler.text: filler.models["tuned-base"].raw for filler in first.fillers}

    item = examples()[0]
    usual = pytest.approx(raw([item]), abs=rounding)
    assert raw([replace(item, fillers=item.fillers[::-1])]) == usual
    assert raw(examples()[:6]) == usual
    assert {f: raw([replace(item, fillers=(f,))])[f] for f in item.fillers} == usual


def test_bare_sentences_with_silly_fillers():
    shares = typed_cases.shares_right(None)
    assert min(shares.values()) >= 0.8, shares
    assert shares["nonsense"] >= 0.95
