import pytest
from hypothesis import given
from hypothesis import strategies as st

import clozeplaus
from clozeplaus.datasets.edits import edit_of
from clozeplaus.errors import InputError
from clozeplaus.items import make_item
from clozeplaus.models.transformer.encoder import load_encoder
from clozeplaus.models.tuned.tagger import gap_offsets, gapped, tag, tagger_bytes, windows
from clozeplaus.training.tagging import Example, train_tagger

CAKE = "How to Bake a Cake"


def with_bars(text):
    return "".join("|" * (at in gap_offsets(text)) + one for at, one in enumerate(f"{text}$"))


def test_gaps_stand_between_words_and_never_inside_one():
    assert with_bars("Don't add 1.5 cups, re-mix") == "|Don't |add |1.5 |cups|, |re-mix|$"


@pytest.mark.parametrize(
    ("sentence", "before", "after"),
    [
        ("Let ___ cool.", "Let |cool.", "Let the pie cool."),
        ("Then cut ___.", "Then cut|.", "Then cut the pie."),
        ("* ___ is done.", "* |Is done.", "* The pie is done."),
    ],
)
def test_an_item_gives_the_sentence_before_and_after_its_edit(sentence, before, after):
    edit = edit_of(make_item(sentence, ["a car", "the pie"], gold=[1, 5]))
    assert (f"{edit.before[: edit.gap]}|{edit.before[edit.gap :]}", edit.after) == (before, after)
    assert edit.gap in gap_offsets(edit.before)


@given(
    st.lists(st.sampled_from(["bake", "cake.", "xyz", "\n", "é"]), max_size=40), st.integers(1, 20)
)
def test_the_parts_of_a_long_text_share_out_its_gaps(tiny_checkpoint, words, times):
    tokenizer = load_encoder(str(tiny_checkpoint("bert"))).tokenizer
    whole = gapped(tokenizer, " ".join(words * times), "how to bake.")
    parts = list(windows(tokenizer, whole))
    assert [at for part in parts for at in part.offsets] == whole.offsets
    following = [part.ids[at] for part in parts for at in part.following]
    assert following == [whole.ids[at] for at in whole.following]
    assert all(len(part.ids) <= 256 for part in parts)


def test_a_tagger_learns_both_gaps_and_words(tiny_checkpoint, tmp_path):
    encoder = load_encoder(str(tiny_checkpoint("bert")))
    examples = [
        Example.of(f"{opening} {verb} {rest}.")
        for opening in ("then", "now", "now then")
        for verb in ("bake", "cut", "serve", "eat")
        for rest in ("{object:}now", "cake now", "bread {time:slowly}", "cake")
    ]
    path = tmp_path / "tagger.safetensors"
    path.write_bytes(tagger_bytes(train_tagger(encoder, examples * 4, epochs=30)))

    def tagged(text):
        found = tag(path, encoder, text)
        return [(one.kind, one.start, one.end) for one in found if one.probability > 0.5]

    assert tagged("then cut now.") == [("missing-object", 9, 9)]
    assert tagged("then cut bread slowly.") == [("time", 15, 21)]
    assert tagged("then cut cake now.") == []


@pytest.mark.slow
def test_a_noun_gets_its_article_where_it_needs_one_and_none_after_a_number():
    def texts(text, title=""):
        result = clozeplaus.suggest(text, title=title, models=["tuned-base"])
        return [one.text for one in result.fillers]

    assert "the shirt" in texts("Fold in the sides of ___.", "How to Fold a Shirt")
    assert not any(" " in one for one in texts("Boil the egg for 10 ___."))


@pytest.mark.slow
def test_suggestions_are_phrases_without_near_duplicates_best_first():
    text = "Take the cake out of the oven. Let ___ cool for ten minutes."
    result = clozeplaus.suggest(text, title=CAKE)
    texts = [one.text for one in result.fillers]
    assert "the cake" in texts
    assert "it" not in texts
    assert len({one.split()[-1].rstrip("s") for one in texts}) == len(texts) == 5
    assert [one.models["ensemble"].rank for one in result.fillers] == [1, 2, 3, 4, 5]
    same = clozeplaus.score(text, texts, title=CAKE)
    assert [one.score for one in same.fillers] == pytest.approx(
        [one.score for one in result.fillers], abs=0.05
    )
    assert same.alternatives == result.alternatives


@pytest.mark.parametrize(
    ("call", "text", "cause"),
    [
        (clozeplaus.review, " ", "empty"),
        (clozeplaus.review, "Let ___ cool.", "has a blank"),
        (clozeplaus.review, "Let cool. " * 3001, "Shorten it to 30,000"),
        (clozeplaus.review, ["Let cool."], "one string"),
        (clozeplaus.suggest, "Let cool.", "no blank"),
    ],
    ids=["empty", "blank", "long", "list", "no blank"],
)
def test_what_cannot_be_reviewed_or_filled(call, text, cause):
    with pytest.raises(InputError, match=cause):
        call(text)
