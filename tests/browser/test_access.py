"""Who gets in, however the app was started."""

import re
import sys

import pytest
from playwright.sync_api import expect

from clozeplaus.studies import data, manage, raters
from tests.browser.rating import open_card, press
from tests.servers import ROOT, Server
from tests.store.making import STUDY, pilot, study


def heading(page, name):
    return page.get_by_role("heading", name=name, level=1)


def sign_in(page, password):
    page.get_by_label("Password", exact=True).fill(password)
    page.get_by_role("button", name="Sign in").click()


def test_a_password_guards_every_page_but_a_raters_own(server, page, new_page):
    study(1)
    server.start(CLOZEPLAUS_PASSWORD="open sesame")
    page.goto(f"{server.url}/studies")  # the very first request for a page
    expect(heading(page, "Sign in")).to_be_visible()
    expect(page.get_by_text(STUDY)).to_have_count(0)

    visitor = open_card(new_page(), server, "Anna")
    press(visitor, 3)
    expect(visitor.get_by_role("link", name="Score")).to_have_count(0)
    raters.revoke(pilot(), "Anna")
    visitor.keyboard.press("4")
    expect(visitor.get_by_text("This link does not work")).to_be_visible()
    assert len(data.load(pilot()).ratings) == 1
    token = raters.invite(pilot(), "Anna")
    for path in ("", "compare", "models"):
        visitor.goto(f"{server.url}/{path}?invite={token}")
        expect(heading(visitor, "Sign in")).to_be_visible()
    visitor.goto(f"{server.url}/rate")
    expect(visitor.get_by_text("open the link that its lead sent you")).to_be_visible()

    sign_in(page, "sesame")
    expect(page.get_by_text("That is not the password")).to_be_visible()
    sign_in(page, "open sesame")
    expect(heading(page, "Studies")).to_be_visible()
    page.wait_for_function("document.cookie.includes('clozeplaus_lead=')")
    preview = {"link": {"preview": raters.preview_token(pilot())}, "press": {"action": "open"}}
    assert visitor.request.post(f"{server.url}/api/rate", data=preview).status == 403
    assert page.request.post(f"{server.url}/any/base/api/rate", data=preview).status == 200
    assert page.request.post(f"{server.url}/api/rate", data={"press": 1}).status == 400
    page.get_by_role("tab", name="Export and import").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").filter(visible=True).click()
    export = download.value.url
    assert (page.request.get(export).status, visitor.request.get(export).status) == (200, 403)
    other_tab = page.context.new_page()
    other_tab.goto(f"{server.url}/rate")
    other_tab.get_by_label("Your name", exact=True).fill("Ben")
    page.reload()
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_function("!document.cookie.includes('clozeplaus_lead=')")
    assert page.request.get(export).status == 403
    page.reload()
    expect(heading(page, "Sign in")).to_be_visible()
    other_tab.get_by_role("button", name="Start rating").click()
    expect(other_tab.get_by_text("open the link that its lead sent you")).to_be_visible()
    assert [one.name for one in raters.list_raters(pilot())] == ["Anna"]


@pytest.mark.parametrize(
    "command",
    [
        "streamlit run app.py --server.address {host} --server.port {port}",
        "uvicorn app:app --host {host} --port {port}",
    ],
)
def test_on_another_address_a_password_is_made_and_printed_once(command, page, tmp_path):
    server = Server(tmp_path / "server.log", host="127.0.0.2")
    server.command = [sys.executable, "-m", *command.format(**vars(server)).split()]
    try:
        server.start()
        (password,) = re.findall(r"The lead’s password is (\S+)", server.log())
        page.goto(f"{server.url}/studies")
        sign_in(page, password)
        expect(heading(page, "Studies")).to_be_visible()
        assert server.log().count(password) == 1
    finally:
        server.stop()


def test_alone_there_is_no_login_and_no_request_leaves_the_machine(
    server, page, new_page, tmp_path
):
    manage.create(STUDY)
    server.folder = tmp_path
    server.start(PYTHONPATH=str(ROOT))
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(f"{server.url}/rate")
    page.get_by_label("Your name", exact=True).fill("Anna")
    page.get_by_role("button", name="Start rating").click()
    expect(page.get_by_text("There is nothing for you to rate")).to_be_visible()
    assert [url for url in requested if not url.startswith((server.url, "blob:", "data:"))] == []

    # Under any other host name the visit comes through a proxy, or from a rebound domain.
    renamed = new_page()
    renamed.goto(f"http://study.localhost:{server.port}/studies")
    expect(heading(renamed, "Sign in")).to_be_visible()
    proxied = new_page(extra_http_headers={"X-Forwarded-Host": "study.localhost"})
    proxied.goto(f"{server.url}/studies")
    expect(heading(proxied, "Sign in")).to_be_visible()


def test_a_damaged_database_is_explained_at_the_start_and_on_the_page(server, page, home):
    home.mkdir()
    (home / "clozeplaus.db").write_bytes(b"not a database" * 100)
    assert "clozeplaus restore" in server.start().log()
    page.goto(f"{server.url}/rate")
    expect(page.get_by_role("alert")).to_contain_text("is damaged, and was left as it is")
