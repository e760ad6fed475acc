"""The Studies page as a lead uses it."""

from playwright.sync_api import expect

# Resolves after ten frames with no scrolling and no finite animation, such as an expander opening.
AT_REST = """async () => {
    let still = 0;
    const moved = () => { still = 0; };
    const ends = (a) => a.playState === "running" && isFinite(a.effect.getTiming().iterations);
    document.addEventListener("scroll", moved, true);
    while (still++ < 10) {
        await new Promise(requestAnimationFrame);
        if (document.getAnimations().some(ends)) moved();
    }
    document.removeEventListener("scroll", moved, true);
}"""


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def choose(page, label, *options):
    _list_at_rest(page, label).click()
    for option in options:
        page.get_by_role("option", name=option, exact=True).click()


def type_choice(page, label, text):
    _list_at_rest(page, label).fill(text)
    page.keyboard.press("Enter")


def _list_at_rest(page, label):
    """Streamlit closes a list when the page scrolls, so the page comes to rest before it opens."""
    box = page.get_by_role("combobox", name=label)
    box.wait_for()
    page.evaluate(AT_REST)
    box.evaluate("box => box.scrollIntoView({block: 'center'})")
    page.evaluate(AT_REST)
    return box


def tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()


def done(page, outcome):
    """Wait until a change is reported and the page is drawn again."""
    expect(page.get_by_test_id("stToast").filter(has_text=outcome).first).to_be_visible()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def close_dialog(page):
    page.get_by_role("dialog").get_by_role("button", name="Close").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
