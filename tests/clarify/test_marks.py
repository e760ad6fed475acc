"""What is marked, by the real light line-up, and what the text around a place says."""

import pytest

import clozeplaus
from clozeplaus.clarify import context
from clozeplaus.text.sentences import sentence_spans
from clozeplaus.text.steps import Kind, steps

CAKE = "How to Bake a Cake"


def shown(text, one):
    return f"{text[: one.start]}[{text[one.start : one.end]}]{text[one.end :]}"


def plain(marked):
    return marked.replace("[", "").replace("]", "")


def place_in(marked, **around):
    """The last step, and the start and end of its brackets."""
    step = steps(plain(marked), **around)[-1]
    own = marked.rpartition("\n")[2]
    return step, own.index("["), own.index("]") - 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "marked"),
    [
        ("time", "Simmer the sauce for [a while]."),
        ("time", "Boil the eggs[], then peel the eggs."),
        ("time", "Let the dough rise[]."),
        ("time", "Bake the loaf [until done]."),
        ("time", "Water the fern [regularly]."),
        ("time", "You should wait [a few minutes]."),
        ("amount", "Stir in [some] sugar."),
        ("amount", "Add []flour to the bowl."),
        ("amount", "Take []ibuprofen for the pain."),
        ("amount", "Set the timeout to [a high value]."),
        ("temperature", "Preheat the oven[]."),
        ("temperature", "Roast the nuts for 10 minutes in [a hot oven]."),
    ],
)
def test_a_vague_or_missing_quantity_is_asked_for_and_never_proposed(kind, marked):
    [place] = clozeplaus.review(plain(marked)).places
    assert (place.kind, shown(plain(marked), place)) == (kind, marked)
    assert place.reason.startswith("How ")
    assert place.fillers == place.rewrites == ()


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        "Preheat the oven to 350 degrees.",
        "Simmer the sauce for a few minutes, until thick.",
        "Bake the cake. The timer should be set to 40 minutes.",
        "Cook the pasta according to the packet.",
        "Add the flour, stirring occasionally.",
        "Add salt to taste.",
        "Pour in enough water to cover the beans.",
        "Sprinkle a little parsley over the soup.",
        "Do not boil the milk.",
        "Ingredients\n\n- 200 g plain flour\n\nMethod\n\n1. Add flour to the bowl.",
        "Let the dough rise. <!-- clozeplaus ignore -->",
        "?!",
    ],
)
def test_a_clear_text_gets_no_mark(text):
    assert clozeplaus.review(text).places == ()


@pytest.mark.slow
@pytest.mark.parametrize(
    "marked",
    [
        "Rinse []with cold water and pat dry.",
        "Take the tin out of the oven and let []cool.",
        "10. Spread this []on the wall.",
        "Turn off the tap and pour in the milk.",
        "Press and hold the button.",
        "Peel the carrots and slice thinly.",
        "Open a window. This clears the fumes.",
        "Add the eggs one at a time.",
        "Click Save.",
    ],
)
def test_a_missing_object_or_noun_gets_one_mark(marked):
    text = plain(marked)
    gaps = [one for one in clozeplaus.review(text).places if one.kind in (Kind.OBJECT, Kind.NOUN)]
    assert [shown(text, one) for one in gaps] == [marked] * ("[" in marked)


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        "Lift the lids off the jar and boil them.",
        "Boil the spaghetti and drain the pasta. Serve it.",
        "Add the milk to the flour and stir it.",
        "Take the cap off the pen. It is best to do so slowly.",
        "Wipe the lens with a cloth and put it back.",
    ],
)
def test_a_pronoun_with_one_sensible_reading_gets_no_mark(text):
    assert Kind.PRONOUN not in [one.kind for one in clozeplaus.review(text).places]


@pytest.mark.parametrize(
    ("marked", "things"),
    [
        ("Take the bulb out of the desk lamp and wipe [it].", ["the bulb", "the desk lamp"]),
        ("Lift the lids off your jars. Boil [them].", ["the lids", "your jars"]),
        ("Lift the lids off the jar and boil [them].", ["the lids"]),
        ("Boil the spaghetti and drain the pasta. Serve [it].", ["the spaghetti"]),
        ("Ask your doctor for the cream and use [it].", ["the cream"]),
    ],
)
def test_a_pronoun_can_stand_only_for_different_things_that_agree_with_it(marked, things):
    assert [one.text for one in context.things_for_pronoun(*place_in(marked))] == things


def test_only_what_the_text_mentions_can_become_a_rewrite():
    around = {"title": "How to Make Mashed Potatoes", "previous": "Chop the fresh chives."}

    def nouns(marked):
        return [one.noun for one in context.things_for_gap(*place_in(marked, **around)[:2])]

    assert nouns("Put []in a bowl.") == ["fresh chives", "mashed potatoes"]
    assert nouns("Sprinkle some []on top.") == ["fresh chives"]


@pytest.mark.parametrize(
    ("kind", "marked", "following", "is_given"),
    [
        (Kind.AMOUNT, "- 200 g plain flour\n\nAdd []flour to the bowl.", "", True),
        (Kind.AMOUNT, "- 200 g sugar\n- flour\n\nAdd []flour to the bowl.", "", False),
        (Kind.TIME, "Boil the eggs[].", "After nine minutes, drain the eggs.", True),
        (Kind.TIME, "Boil the eggs[].", "Fry the ham for two minutes.", False),
        (Kind.TIME, "Preheat the oven to 180 °C[].", "", True),
        (Kind.TIME, "Fry the ham for two minutes, then boil the eggs[].", "", False),
        (Kind.TEMPERATURE, "Preheat the oven[]. It needs 180 °C.", "", True),
    ],
)
def test_a_quantity_may_be_given_elsewhere(kind, marked, following, is_given):
    step, start, end = place_in(marked, following=following)
    assert context.gives_quantity(step, kind, start, end) is is_given


@pytest.mark.parametrize("omission", ["[...]", "[. . .]", "[…]", "(...)"])
def test_an_omission_ends_no_sentence(omission):
    text = f"Add the {omission} Parmesan to the ___ {omission} 2 times."
    assert sentence_spans(f"{text} Stir.") == [(0, len(text)), (len(text) + 1, len(text) + 6)]


@pytest.mark.slow
def test_a_missing_object_is_marked_at_its_offset_in_the_text_as_given():
    text = "  Take the cake 🎂 out of the oven.\r\nLet cool for ten minutes."
    [place] = clozeplaus.review(text, title=CAKE).places
    assert place.start == place.end == text.index("cool")
    assert (place.line, place.column) == (2, 5)
    assert place.rewrites[0] == text.replace("Let cool", "Let the cake cool")


@pytest.mark.slow
def test_a_pronoun_is_marked_with_both_readings_and_not_with_one():
    text = "Take the bulb out of the lamp and wipe it with a dry cloth."
    [place] = clozeplaus.review(text).places
    assert text[place.start : place.end] == "it"
    assert place.reason == "“it” could mean the bulb or the lamp."
    assert place.two_readings
    assert {text.replace(" it ", f" the {one} ") for one in ("bulb", "lamp")} == {*place.rewrites}
    assert clozeplaus.review("Take the cake out of the oven and cut it into slices.").places == ()


@pytest.mark.slow
def test_with_nothing_mentioned_a_mark_asks_and_offers_no_rewrite():
    [place] = clozeplaus.review("Sprinkle some on top.").places
    assert (place.kind, place.fillers, place.two_readings) == ("missing-noun", (), False)
