"""An item as the query string of a link to the Score page, and back."""

from urllib.parse import urlencode

import streamlit as st

from clozeplaus.items import Item, join_fillers

OPTIONAL_FIELDS = ("title", "section", "previous", "following")
_LONGEST_LINK = 8000


def query(item: Item) -> dict[str, str | list[str]]:
    optional = {name: getattr(item, name) for name in OPTIONAL_FIELDS if getattr(item, name)}
    return {"text": item.sentence, "filler": list(item.fillers), **optional}


def score_url(item: Item) -> str:
    """Relative to any page of the app."""
    return "./?" + urlencode(query(item), doseq=True)


def linked_fields() -> dict[str, str]:
    """The form's fields as the address bar gives them, unchecked; empty without a link."""
    if "text" not in st.query_params:
        return {}
    fields = {name: st.query_params.get(name, "") for name in ("text", *OPTIONAL_FIELDS)}
    return fields | {"fillers": join_fillers(st.query_params.get_all("filler"))}


def show_in_address_bar(item: Item) -> None:
    """Make the page's address a link to `item`, unless servers would refuse so long a one."""
    st.query_params.from_dict(query(item) if len(score_url(item)) <= _LONGEST_LINK else {})
