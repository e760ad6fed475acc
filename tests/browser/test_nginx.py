"""A study through nginx with TLS, configured as docs/serving.md says."""

import httpx
import pytest
from playwright.sync_api import expect

from clozeplaus.studies import data, raters
from tests.browser.rating import press
from tests.proxies import nginx
from tests.store.making import pilot, study


@pytest.mark.parametrize("base_path", ["", "/tools/cloze"])
def test_lead_rater_and_program_get_through(server, new_page, base_path):
    study(1)
    raters.invite(pilot(), "Anna")
    server.base_path = base_path
    server.start(CLOZEPLAUS_PASSWORD="open sesame")
    with nginx(server.port, base_path) as address:
        lead = new_page(ignore_https_errors=True)
        lead.goto(f"{address}/studies")
        lead.get_by_label("Password", exact=True).fill("open sesame")
        lead.get_by_role("button", name="Sign in").click()
        lead.get_by_role("tab", name="Links").click()
        link = lead.locator("code", has_text="invite=").inner_text().strip()
        assert link.startswith(f"{address}/rate?")
        with lead.expect_download() as download:
            lead.get_by_role("button", name="Download all links").click()
        assert link in download.value.path().read_text("utf-8-sig")

        rater = new_page(ignore_https_errors=True)
        rater.goto(link)
        expect(rater.locator("#sentence")).to_contain_text("Cover pot 0")
        for key in (5, 4, 1):
            press(rater, key)
        assert sorted(data.load(pilot()).ratings["rating"]) == [1, 4, 5]

        asked = {"text": "Boil ___.", "fillers": ["water"], "models": ["tfidf-nb"]}
        with httpx.Client(verify=False, trust_env=False, timeout=60) as program:
            api = f"{address.replace('study.localhost', '127.0.0.1')}/api/score"
            assert program.post(api, json=asked).status_code == 401
            answer = program.post(api, json=asked, headers={"Authorization": "Bearer open sesame"})
        assert answer.json()["weights"] == {"tfidf-nb": 1}
