"""An item as the query string of a link to the Score page."""

from urllib.parse import urlencode

from clozeplaus.items import Item

OPTIONAL_FIELDS = ("title", "section", "previous", "following")


def query(item: Item) -> dict[str, str | list[str]]:
    optional = {name: getattr(item, name) for name in OPTIONAL_FIELDS if getattr(item, name)}
    return {"text": item.sentence, "filler": list(item.fillers), **optional}


def score_url(item: Item) -> str:
    """Relative to any page of the app."""
    return "./?" + urlencode(query(item), doseq=True)
