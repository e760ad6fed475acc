"""Where app.py, pages/ and assets/ are: inside an installed package, or beside a checkout's."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

FOLDER = _PACKAGE / "site" if (_PACKAGE / "site" / "app.py").exists() else _PACKAGE.parent


def page(name: str) -> Path:
    """For `st.Page`, `st.page_link` and `st.switch_page`."""
    return FOLDER / "pages" / f"{name}.py"
