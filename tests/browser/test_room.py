"""A presenter and several phones in Chromium, on the real light line-up."""

import re

import httpx
import pytest
from playwright.sync_api import expect

from clozeplaus.items import Item
from clozeplaus.studies import data, manage, rooms, scoring_jobs
from tests.browser.rating import READING_MS

# It stands for the machine's address on the local network.
NETWORK = "127.0.0.2"
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
FILLERS = [filler for item in rooms.suggested_items() for filler in item.fillers]


def press(page, name):
    page.get_by_role("button", name=name).click()


def rate(phones, count):
    """The room's fillers get 5, 4, 3, 2 and 1 in their item's order; any other, 1 to 5 in turn."""
    for turn in range(count):
        for phone in phones:
            expect(phone.locator("#filler")).to_be_visible()
        texts = [phone.locator("#filler").inner_text() for phone in phones]
        phones[0].wait_for_timeout(READING_MS)
        for phone, text in zip(phones, texts, strict=True):
            place = FILLERS.index(text) if text in FILLERS else turn
            phone.locator(f'#scale [value="{5 - place % 5}"]').tap()
        for phone, text in zip(phones, texts, strict=True):
            expect(phone.locator("#filler")).not_to_have_text(text)


def test_a_room_rates_on_phones_and_the_presenter_reveals(server, page, new_page):
    page.goto(f"{server.start().url}/rate")
    press(page, "Set up a room")
    press(page, "Open the room")
    expect(page.get_by_text("Phones cannot join yet")).to_be_visible()
    page.get_by_text("Use another address").click()
    page.get_by_label("This computer’s address").fill(NETWORK)
    press(page, "Open this room to the local network")
    expect(page.get_by_alt_text(re.compile("QR code"))).to_be_visible()
    address = f"http://{page.locator('.address').inner_text()}"
    assert httpx.get(f"{address}/studies", trust_env=False).status_code == 404

    phones = [new_page(**PHONE) for _ in range(3)]
    for phone in phones[:2]:
        phone.goto(address)
    expect(page.locator(".joined")).to_have_text("2 joined")
    rate(phones[:2], 6)
    expect(page.locator("li b")).to_have_text(["2 answered", "0 answered", "0 answered"])

    server.stop()
    rate(phones[:2], 1)
    server.restart()
    rate(phones[:2], 4)
    phones[0].context.set_offline(True)  # as when it is locked
    rate(phones[:2], 1)
    expect(phones[0].locator("#status")).to_contain_text("Not saved yet")
    phones[0].context.set_offline(False)
    rate(phones[:2], 3)
    expect(phones[0].get_by_text("Now watch the screen")).to_be_visible()
    phones[1].reload()
    expect(phones[1].get_by_text("Now watch the screen")).to_be_visible()

    press(page, "Reveal item 1 (2 of 2 answered)")
    expect(page.locator(".number.room")).to_have_text(["5.0", "4.0", "3.0", "2.0", "1.0"])
    expect(phones[0].locator(".model")).to_have_count(0)
    page.keyboard.press("ArrowRight")
    expect(page.locator(".line .model")).to_have_count(5, timeout=600_000)
    scores = page.locator(".number.model").all_inner_texts()
    expect(phones[0].locator(".number.model")).to_have_text(scores)

    phones[2].goto(address)
    rate(phones[2:], 15)
    expect(page.locator(".note")).to_contain_text("5 ratings given after a reveal")
    for label in ("Reveal item 2", "Show the model", "Reveal item 3", "Show the model", "against"):
        press(page, label)
    expect(page.get_by_role("heading")).to_contain_text("The room and the model")
    expect(page.locator(".rival", has_text="tuned-base")).to_be_visible()
    for phone in phones:
        expect(phone.locator(".rival b")).to_have_text(["The model", "The room"])

    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "End the room")
    expect(page.get_by_role("button", name="End the room")).to_have_count(0)
    with pytest.raises(httpx.TransportError):
        for _ in range(600):
            httpx.get(address, trust_env=False)
            page.wait_for_timeout(100)
    [study] = manage.list_studies()
    ratings = data.load(study).ratings
    assert (len(ratings), ratings["blind"].sum()) == (45, 40)


def test_a_visitor_of_a_served_instance_plays_against_the_model(server, new_page):
    page = new_page(**PHONE)
    page.goto(f"{server.start(CLOZEPLAUS_PASSWORD='a long phrase').url}/rate")
    expect(page.get_by_text("You against the model")).to_be_visible()
    expect(page.get_by_text("Set up a room")).to_have_count(0)
    page.get_by_role("link", name="Start", exact=True).click()
    rate([page], 15)
    expect(page.get_by_role("heading", name="You and the model")).to_be_visible(timeout=600_000)
    assert sorted(page.locator(".number.you").all_inner_texts()) == sorted("12345" * 3)
    assert data.load(manage.find("You against the model")).ratings["blind"].tolist() == [True] * 15
    press(page, "Next player")
    expect(page.locator("#filler")).to_be_visible()


def test_a_long_item_fits_the_projector(server, page, monkeypatch):
    monkeypatch.setattr(scoring_jobs, "start", lambda study: None)  # the server scores it
    sentence = f"First {'make sure that the floor is dry, and ' * 3}spread ______ over it."
    fillers = ("paint", "a thin and even layer of the mixture", "it", "some", "the dog")
    room = rooms.create([Item(sentence, fillers, "How to Seal", previous="Sweep it well. " * 40)])
    rooms.go_to(room, 1)
    page.set_viewport_size({"width": 1024, "height": 768})
    page.goto(f"{server.start().url}/r/{room.code}/screen")
    for part in (".blank", ".row:last-child", "h1"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
