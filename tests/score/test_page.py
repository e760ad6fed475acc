"""Parts of the Score page that need no browser, on models that load at once."""

import shutil

import pytest
from streamlit.testing.v1 import AppTest

import clozeplaus
from clozeplaus import scoring, site_files
from clozeplaus.errors import ModelError
from clozeplaus.items import typed_item
from clozeplaus.models import table
from clozeplaus.results import format_score
from clozeplaus.store import rooms as stored_rooms
from clozeplaus.studies import data, manage, ratings
from clozeplaus.ui import waiting
from clozeplaus.ui.room.starting import ON_SCORE
from clozeplaus.ui.score import scores, step

APP = "from clozeplaus.ui.main import main; main()"
LINEUPS = {"default": ("ngram-linear", "tfidf-nb"), "light": ("tfidf-nb",)}


def needs_weights(*_, **__):
    raise ModelError("These line-ups have no language model.")


@pytest.fixture
def opened(monkeypatch):
    monkeypatch.setattr(table, "lineup", lambda name="default": LINEUPS[name])
    monkeypatch.setattr(waiting, "models_ready", lambda: True)
    monkeypatch.setattr(scoring, "warm_up", lambda: None)
    monkeypatch.setattr(step, "review", needs_weights)
    monkeypatch.setattr(scores, "suggest", needs_weights)

    def open_link(**query):
        app = AppTest.from_string(APP, default_timeout=120)
        app.query_params.update(query)
        assert not app.run().exception
        return app

    return open_link


def html(app):
    return " ".join(element.proto.body for element in app.get("html"))


def button(app, label):
    return next((one for one in app.button if one.label == label), None)


def test_slow_scoring_offers_the_light_lineup(opened, monkeypatch):
    monkeypatch.setattr(scores, "SLOW_SECONDS", 1e6)
    assert button(opened(), "Use the light line-up") is None
    monkeypatch.setattr(scores, "SLOW_SECONDS", 0)
    app = opened()
    button(app, "Use the light line-up").click().run()
    assert app.multiselect[0].value == ["tfidf-nb"]
    assert "ngram-linear" not in html(app)
    assert button(app, "Use the light line-up") is None
    button(app, "Use the default line-up").click().run()
    assert "model" not in app.query_params


def test_a_link_with_only_a_model_keeps_the_text(opened):
    app = opened(text="Drink ___.", filler="tea")
    app.query_params.clear()
    app.query_params["model"] = "ngram-nb"
    app.run()
    assert (app.text_area[0].value, app.multiselect[0].value) == ("Drink ___.", ["ngram-nb"])


def test_a_model_with_no_head_ranks_alone_or_beside_the_verdict(opened, tiny_checkpoint, tmp_path):
    own = f"pll:{tiny_checkpoint('bert')}"
    item = {"text": "bake ___ now.", "filler": ["cake", "the moon"]}
    alone = html(opened(**item, model=own, pinned_text="eat ___."))
    assert "“cake” ranks first." in alone
    assert "Ranks only, not counted" in alone
    assert "same rank" in alone
    assert "Makes the verdict" not in alone
    copy = shutil.copytree(tiny_checkpoint("bert"), tmp_path / "copy")
    two = html(opened(**item, model=[own, f"pll:{copy}"]))
    assert f"“cake” ranks first by {own}." in two
    beside = html(opened(**item, model=[own, "tfidf-nb"]))
    assert "Makes the verdict" in beside and "#2 (" in beside


def test_a_link_does_not_send_text_away_until_score_is_pressed(opened):
    app = opened(text="Drink ___.", filler="tea", model=["tfidf-nb", "chat:judge"])
    assert "The link asks for chat:judge" in html(app)
    assert "Makes the verdict" not in html(app)
    button(app, "Score").click().run()
    assert "chat:judge could not answer" in html(app)


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ({"long": "0123456789ab"}, "too long to keep in a link"),
        ({"text": "Drink ___.", "filler": "tea", "model": ""}, "No model is chosen"),
        ({"text": "Drink ___.", "filler": "tea", "model": "gone"}, "There is no model “gone”"),
        ({"text": "Drink ___.", "filler": "tea", "pinned_text": "No blank"}, "cannot be scored"),
        ({"text": " "}, "Paste an instruction"),
    ],
)
def test_a_faulty_link_says_what_is_wrong(opened, query, said):
    assert said in html(opened(**query))


def test_a_new_text_leaves_an_examples_fillers_behind_but_not_the_users(opened):
    def fillers_after_pasting(app):
        app.text_area[0].set_value("Insert the ___ into the slot.")
        return button(app, "Score").click().run().text_area[1].value

    assert fillers_after_pasting(opened()) == ""
    assert fillers_after_pasting(opened(text="Drink ___.", filler="tea")) == "tea"
    pinned = button(opened(), "Pin this wording").click().run()
    assert "the batter" in fillers_after_pasting(pinned)


def test_only_the_previous_texts_context_is_offered_back(opened):
    app = opened(text="Drink ___.", filler="tea", title="How to Relax")
    for text, is_offered in (("Paint the ___ red.", True), ("Walk your ___ daily.", False)):
        app.text_area[0].set_value(text)
        assert bool(button(button(app, "Score").click().run(), "Keep it")) is is_offered


def field(app, label):
    return next(box for box in app.text_input if box.label.startswith(label))


def test_a_button_beside_the_answer_keeps_what_was_typed_since(opened):
    app = opened(text="Drink __ while it is hot.", filler="tea")
    app.text_area[0].set_value("Drink __ while it is still hot.")
    app.text_area[1].set_value("tea\nsoup")
    field(app, "Title").set_value("How to Relax")
    button(app, "Make it a blank").click().run()
    assert app.text_area[0].value == "Drink ___ while it is still hot."
    assert (app.text_area[1].value, field(app, "Title").value) == ("tea\nsoup", "How to Relax")

    app = opened(text="Drink __ while it is hot.", filler="tea")
    app.text_area[0].set_value("Paint the ___ red.")
    button(app, "Make it a blank").click().run()
    assert app.text_area[0].value == "Paint the ___ red."
    assert "You had changed the text" in html(app)


def test_clearing_or_keeping_the_context_spares_a_field_typed_since(opened):
    context = {"title": "How to Relax", "section": "At home"}
    app = opened(text="Drink ___.", filler="tea", **context)
    field(app, "Title").set_value("How to Sleep")
    button(app, "Clear context").click().run()
    assert [field(app, name).value for name in ("Title", "Section")] == ["How to Sleep", ""]

    app = opened(text="Drink ___.", filler="tea", **context)
    app.text_area[0].set_value("Paint the ___ red.")
    button(app, "Score").click().run()
    field(app, "Title").set_value("How to Paint")
    button(app, "Keep it").click().run()
    assert [field(app, name).value for name in ("Title", "Section")] == ["How to Paint", "At home"]


@pytest.mark.parametrize("typed_first", [False, True])
def test_both_sides_of_a_pinned_comparison_keep_the_context(opened, typed_first):
    app = opened(text="Pour ___ into a pan.", filler="the milk", title="How to Bake")
    if not typed_first:
        button(app, "Pin this wording").click().run()
    app.text_area[0].set_value("Tip ___ over the cereal.").run()
    button(app, "Pin this wording" if typed_first else "Score").click().run()
    assert app.query_params["pinned_text"] == "Pour ___ into a pan."
    assert app.query_params["title"] == app.query_params["pinned_title"] == "How to Bake"
    assert "The contexts differ too" in html(button(app, "Clear context").click().run())


def test_an_item_goes_to_the_study_whose_name_was_typed(opened):
    app = opened(text="Drink ___.", filler="tea")
    field(app, "Or a new study").set_value("Drinks")
    button(app, "Add to the study").click().run()
    assert [item.fillers for item in data.load(manage.find("Drinks")).items.values()] == [("tea",)]
    app.text_area[1].set_value("tea\nmilk")
    button(button(app, "Score").click().run(), "Add to the study").click().run()
    assert "“Drinks”: The study had this sentence, which now has 1 more filler." in html(app)


def test_a_room_takes_the_item_on_score_or_a_studys_items(opened):
    score = opened(text="Drink ___.", filler="tea")
    button(score, "Add to the study").click().run()
    app = AppTest.from_file(site_files.page("room"), default_timeout=120)
    app.session_state[ON_SCORE] = score.session_state[ON_SCORE]
    app.query_params["from"] = "score"
    button(app.run(), "Open the room").click().run()
    app.run().selectbox[0].set_value(manage.find("default")).run()
    button(app, "Open the room").click().run()
    for room in stored_rooms.presented():
        assert [one.fillers for one in data.load(room.study).items.values()] == [("tea",)]
    assert len(stored_rooms.presented()) == 2


def test_the_cards_name_who_answered_and_show_each_models_score(opened):
    item = {"text": "Peel the ___.", "filler": ["apple", "cloud"]}
    alone = opened(**item, model="ngram-nb")
    assert "by <b>ngram-nb</b>" in html(alone)
    assert "Each dot" not in html(alone)
    assert any("its own scores" in one.value for one in alone.caption)
    both = clozeplaus.score("Peel the ___.", item["filler"])
    best = both.ranked()[0]
    average = sum(share * best.models[name].score for name, share in both.weights.items())
    blend = opened(**item)
    assert "by <b>the ensemble</b>. Each dot is a model (● ngram-linear and tfidf-nb)" in html(
        blend
    )
    line = f"an average of {average:.1f}. That is rescaled to {format_score(best.score)},"
    assert any(line in one.value for one in blend.caption)

    app = opened(**item, model=["ngram-linear", "ngram-nb"])
    assert "<b>ngram-nb</b>. Each dot is a model (● ngram-nb, ○ 1 not counted)" in html(app)
    assert "ensemble" not in app.get("plotly_chart")[0].proto.spec


def test_the_open_tab_is_in_the_address(opened):
    app = opened(tab="file")
    assert app.query_params["tab"] == "file"
    assert "Makes the verdict" not in html(app)


def test_fillers_with_no_blank_to_go_in_are_pointed_out(opened):
    assert "no blank for your fillers" in html(opened(text="Drink it hot.", filler="tea"))
    app = opened(text="Drink __ hot.", filler="tea")
    button(app, "Make it a blank").click().run()
    assert [box.value for box in app.text_area[:2]] == ["Drink ___ hot.", "tea"]
    assert "Makes the verdict" in html(app)


@pytest.mark.parametrize(
    ("text", "is_foreign"),
    [
        ("Den Kuchen aus dem ___ nehmen.", True),
        ("把蛋糕从烤箱里拿出来，然后放在___上冷却十分钟。", True),
        ("Run kubectl apply on the nginx ___.", False),
        ("Sauté ___.", False),
    ],
)
def test_another_language_gets_a_warning(opened, text, is_foreign):
    assert ("not look like English" in html(opened(text=text, filler="x"))) is is_foreign


def test_ratings_belong_to_the_name_that_is_shown(opened):
    app = opened(text="Drink ___.", filler=["tea", "ink"])
    item = typed_item("Drink ___.", ["tea", "ink"])

    def name_is(name):
        next(box for box in app.text_input if box.label == "Your name").set_value(name).run()
        return [scale.value for scale in app.segmented_control]

    def save(position, rating):
        app.segmented_control[position].set_value(rating).run()
        button(app, "Save ratings").click().run()

    app.segmented_control[0].set_value(5).run()
    assert name_is("an") == [5, None]
    assert name_is("ann") == [5, None]
    save(1, 1)
    save(0, None)
    assert "Saved 1 rating by ann" in html(app) and "Removed 1 rating" in html(app)
    assert ratings.seen_ratings(item, "ann") == {"ink": 1}
    assert name_is("bob") == [None, None]
    save(0, 2)
    assert ratings.seen_ratings(item, "bob") == {"tea": 2}
    assert name_is("Ann") == [None, 1]
