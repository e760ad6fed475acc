"""Whole articles: their steps, and edits, dismissals and bytes whatever the marks are."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import clozeplaus
from clozeplaus.clarify.draft import Draft
from clozeplaus.clarify.review import Mark
from clozeplaus.errors import InputError
from clozeplaus.results import FillerResult
from clozeplaus.text.steps import Kind, steps

MARKDOWN = """---
layout: recipe
---
# How to Make Soup

## Stock

1. **Peel** the [onions](https://example.org/a_b) with `knife_2`.
2. Simmer the stock for a while.
   Keep the lid on.

```sh
Boil the eggs.
```

___

## Finish

> - [ ] Stir in some crème fraîche.
"""
PLAIN = "How to Make Soup\n\nStep 1: Simmer the stock for a while.\nStep 2: Stir in some crème.\n"


class ByPattern:
    """In place of a `Reviewer`, so that these tests need no weights."""

    def marks(self, step):
        found = re.finditer(r"a while|some|(?<=the oven)(?=\.)", step.text)
        return [Mark(Kind.AMOUNT, *one.span(), "How much?") for one in found]


def reviewed(draft):
    """Returns the steps that had to be read."""
    read = [step.text for step in draft.unreviewed()]
    while draft.unreviewed():
        draft.review_next(ByPattern())
    return read


def marked(draft):
    reviewed(draft)
    return [draft.text[slice(*one.span)] for one in draft.findings()]


def test_a_step_is_read_without_markup_and_with_its_title_section_and_neighbours():
    first, second, third = steps(MARKDOWN)
    assert first.text == "Peel the onions with `knife_2`."
    assert " ".join(second.text.split()) == "Simmer the stock for a while. Keep the lid on."
    assert second.context == {
        "title": "How to Make Soup",
        "section": "Stock",
        "previous": first.text,
        "following": third.text,
    }
    assert (third.text, third.section) == ("Stir in some crème fraîche.", "Finish")


@pytest.mark.parametrize(
    "text",
    [
        "How to Make Soup\nPeel the leek.\nChop the\nleek.",
        "How to Make Soup\n\n1. Peel the leek. 2. Chop the leek.",
        "How to Make Soup\r\r1) Peel the leek.\r2) Chop the leek.",
        "\ufeffHow to Make Soup\n\n    Peel the leek.\n    Chop the leek.\n",
        "How to Make Soup\n===\n\n• Peel the leek.\n• Chop the leek.",
        "---\ntitle: 'How to Make Soup'\n---\nPeel the leek.\n\nChop the leek.",
    ],
)
def test_steps_are_found_however_they_are_laid_out(text):
    found = [(step.title, " ".join(step.text.split())) for step in steps(text)]
    assert found == [("How to Make Soup", f"{verb} the leek.") for verb in ("Peel", "Chop")]


PARTS = ["Boil", "the eggs", "add", "some", "it", "and", ".", ",", "\n", "\r\n", "# ", "1. ", "*"]


@given(
    st.lists(st.sampled_from([*PARTS, " ", " ", "`", "[", "](x)", "\x0c", "(", "😀"]), max_size=25)
)
def test_every_character_of_a_step_knows_its_place(parts):
    text = "".join(parts)
    for step in steps(text):
        assert "".join(text[at] for at in step.offsets) == step.text


@pytest.mark.slow
def test_places_have_their_line_and_column_in_reading_order():
    places = clozeplaus.review(MARKDOWN).places
    assert [(one.line, one.column, MARKDOWN[one.start : one.end]) for one in places] == [
        (9, 25, "a while"),
        (20, 17, "some"),
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_all_but_an_edit_keeps_its_bytes(encoding, line_end):
    def saved(text):
        mark = "\ufeff" * (encoding == "utf-16-be")
        return (mark + text.replace("\n", line_end) + " \t").encode(encoding)

    draft = Draft(saved(PLAIN))
    assert marked(draft) == ["a while", "some"]
    assert draft.to_bytes() == saved(PLAIN)
    draft.accept(draft.findings()[0], "½ hour")
    assert draft.to_bytes() == saved(PLAIN.replace("a while", "½ hour"))
    assert Draft.restored(draft.saved()).to_bytes() == draft.to_bytes()


def test_words_that_the_file_cannot_hold_are_refused():
    draft = Draft(PLAIN.encode("cp1252"))
    reviewed(draft)
    with pytest.raises(InputError, match="has no “⅓”"):
        draft.accept(draft.findings()[0], "⅓ hour")
    assert (draft.text, draft.can_undo) == (PLAIN, False)


def test_an_edit_has_only_its_step_reviewed_again_and_can_be_undone():
    draft = Draft(PLAIN.encode())
    reviewed(draft)
    draft.accept(draft.findings()[0], "20 minutes")
    assert reviewed(draft) == ["Simmer the stock for 20 minutes."]
    assert marked(draft) == ["some"]
    [line] = draft.changes()
    assert "".join(new for _, new in line) == "Step 1: Simmer the stock for 20 minutes."
    assert [pair for pair in line if pair[0] != pair[1]] == [("a while", "20 minutes")]
    draft.undo()
    assert (reviewed(draft), marked(draft), draft.changes()) == ([], ["a while", "some"], [])


def test_a_dismissed_mark_stays_dismissed_through_edits_and_a_reload():
    draft = Draft(b"Preheat the oven. Stir in some sugar.\nStir in some sugar.")
    reviewed(draft)
    draft.dismiss(draft.findings()[1])
    draft.accept(draft.findings()[0], "to 200 °C")
    draft.reword(draft.steps[0], "Now preheat the oven to 200 °C. Stir in some sugar slowly.")
    draft = Draft.restored(draft.saved())
    reviewed(draft)
    assert [one.number for one in draft.findings()] == [2]
    for _ in range(3):
        draft.undo()
    assert marked(draft) == ["", "some", "some"]


def test_a_step_is_reworded_with_its_markup_and_the_files_line_ends():
    draft = Draft(b"1. **Peel** the [leek](a.md)\r\n2. Chop the leek.\r\n")
    assert draft.source(draft.steps[0]) == "**Peel** the [leek](a.md)"
    draft.reword(draft.steps[0], "Wash the leek.\nPeel the leek.")
    assert draft.to_bytes() == b"1. Wash the leek.\r\nPeel the leek.\r\n2. Chop the leek.\r\n"


def test_an_open_place_becomes_an_item_with_its_context():
    draft = Draft(PLAIN.encode())
    reviewed(draft)
    item = draft.findings()[0].item
    assert (item.sentence, item.fillers) == ("Simmer the stock for ______.", ("a while",))
    assert (item.title, item.following) == ("How to Make Soup", "Stir in some crème.")


def test_a_rewrite_goes_when_an_edit_takes_its_thing_out_of_the_article():
    class OffersChives:
        def marks(self, step):
            chives = FillerResult("chives", 4.4, None, {}, {})
            return [Mark(Kind.NOUN, 14, 14, "", fillers=(chives,))] * ("some" in step.text)

    draft = Draft(b"Chop the chives.\nSprinkle some on top.")
    for _ in draft.steps:
        draft.review_next(OffersChives())
    draft.reword(draft.steps[0], "Chop the dill.")
    assert draft.findings()[0].mark.fillers == ()
    draft.undo()
    assert [one.text for one in draft.findings()[0].mark.fillers] == ["chives"]


def test_a_file_that_is_not_text_is_refused():
    with pytest.raises(InputError, match="not plain text or Markdown"):
        Draft(b"%PDF-1.4\n%\xe2\xe3\n")
