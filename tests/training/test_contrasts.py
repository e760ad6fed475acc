import hashlib
import re

import numpy as np
import pytest

from clozeplaus.datasets import comve, near_misses, piqa
from clozeplaus.datasets.contrasts import Contrast, from_pair
from clozeplaus.errors import InputError
from clozeplaus.evaluation.measuring import contrast_figures
from clozeplaus.items import Item, make_item


@pytest.mark.parametrize(
    ("right", "wrong", "sentence", "fillers"),
    [
        ("she dried the cup.", "She dried the lake", "She dried the ______.", ("cup", "lake")),
        ("OWLS CAN FLY FAR", "Pigs can fly far!", "______ can fly far.", ("Owls", "Pigs")),
        ("Ice is very cold", "Ice is not very cold", "Ice is ______ cold.", ("very", "not very")),
        ("We ate a pie", "We ate a pie tin", "We ate a ______.", ("pie", "pie tin")),
    ],
)
def test_a_pair_is_blanked_where_it_differs(right, wrong, sentence, fillers):
    assert from_pair(right, wrong) == Contrast(Item(sentence, fillers), right=1)


@pytest.mark.parametrize(
    "pair",
    [
        ("Cats purr", "Rocks purr"),
        ("The same words here", "the same words here."),
        ("Put the milk in the big old fridge", "Put the fridge in the big old milk"),
        ("", "Anything at all here"),
    ],
)
def test_a_pair_with_no_short_span_makes_no_item(pair):
    assert from_pair(*pair) is None


def test_the_figures_of_a_worked_example():
    contrasts = [Contrast(Item("___", tuple("abcd")), 2), Contrast(Item("___", tuple("ab")), 1)]
    scores = np.array([5, 3, 4, 3, 4.5, 1])
    found = contrast_figures(contrasts, scores, scores >= 4)
    assert found.right_first == pytest.approx(3.5 / 5)
    assert (found.right_plausible, found.wrong_plausible) == pytest.approx((2 / 3, 1 / 3))


def test_the_near_misses_are_items_and_the_splits_are_apart():
    def words(contrast):
        item = make_item(contrast.item.sentence, contrast.item.fillers)
        assert 0 < contrast.right < len(set(item.fillers)) == len(item.fillers)
        return frozenset(re.findall(r"\w+", item.sentence.lower()))

    train, dev, plain = (set(map(words, near_misses.load(it))) for it in ("train", "dev", "plain"))
    assert min(len(dev), len(plain)) >= 200
    assert not train & (dev | plain)


def test_comve_is_fetched_and_read(serve):
    content = b'Correct Statement,Incorrect Statement\r\n"Yes, we ate a pie",yes\x2c\r\n'
    content += b"He rode a horse,He rode a snail\r\n"
    with pytest.raises(InputError, match="clozeplaus data fetch"):
        comve.load("dev")
    url = serve(lambda path: (200 if path == "/dev.csv" else 404, {}, content))
    comve.fetch(url, checksums={"dev": hashlib.sha256(content).hexdigest()})
    assert [one.item.fillers for one in comve.load("dev")] == [("horse", "snail")]


def test_an_empty_comve_file_and_a_piqa_row_with_no_text_are_refused():
    comve.path("dev").parent.mkdir(parents=True, exist_ok=True)
    comve.path("dev").write_text("")
    piqa.path().write_text('{"goal": null, "sol1": "Use a dry cloth", "sol2": "Use a dry leaf"}')
    piqa.path().with_name("piqa_sample-labels.lst").write_text("0")
    with pytest.raises(InputError, match="missing or damaged"):
        comve.load("dev")
    with pytest.raises(InputError, match="Cannot read PIQA"):
        piqa.load()


def test_the_real_files(commonsense_dir):
    for split, checksum in comve.CHECKSUMS.items():
        assert hashlib.sha256(comve.path(split).read_bytes()).hexdigest() == checksum
    assert (len(comve.load("dev")), len(piqa.load())) == (669, 553)
