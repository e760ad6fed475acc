"""The manual against the code, and against itself."""

import re
from pathlib import Path

from scripts import command_reference

ROOT = Path(__file__).parent.parent


def test_the_command_reference_is_the_commands_help():
    written = command_reference.PAGE.read_text("utf-8")
    assert written == command_reference.page(), "run `python -m scripts.command_reference`"


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings}
