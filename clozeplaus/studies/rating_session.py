# FORWARD: use tests.store.making (current, press, rate, rate_again, tab)
from importlib import import_module
from typing import Any


def current(who: Any) -> Any:
    return import_module("tests.store.making").current(who)


def _press(who: Any, action: str, **more: Any) -> None:
    import_module("tests.store.making").press(who, action, **more)


def consent(who: Any, consented: bool = True) -> None:
    _press(who, "agree" if consented else "decline")


def rate(who: Any, filler_id: int, value: int, seconds: float | None = None) -> None:
    _press(who, "rate", filler=filler_id, value=value, seconds=seconds)


def give_word(who: Any, item_id: int, word: str) -> None:
    _press(who, "word", text=word)


def skip(who: Any, filler_id: int) -> None:
    _press(who, "skip")


def flag(who: Any, filler_id: int, comment: str) -> None:
    _press(who, "flag", comment=comment)


def standing(who: Any) -> Any:
    raise NotImplementedError('Use making.tab(who).screen["total"].')


def before(who: Any, filler_id: int | None) -> Any:
    raise NotImplementedError('Use making.tab(who).press("back").')
