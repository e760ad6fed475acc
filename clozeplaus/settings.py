"""Every setting, read from the environment at each call of `current`."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_data_path

from clozeplaus.errors import InputError


@dataclass(frozen=True)
class Settings:
    home: Path
    database_url: str = field(repr=False)
    claire_dir: Path
    commonsense_dir: Path
    password: str = field(repr=False)
    lineup: str
    device: str
    precision: str
    checkpoints_dir: Path | None
    memory_megabytes: int
    chat_url: str = field(repr=False)
    chat_key: str = field(repr=False)


def current() -> Settings:
    """The settings in force. `database_url` is empty for the SQLite file in `home`."""
    home = _path("HOME") or user_data_path("clozeplaus", appauthor=False)
    claire_dir = _path("CLAIRE_DIR") or home / "claire"
    return Settings(
        home=home,
        database_url=_text("DATABASE_URL"),
        claire_dir=claire_dir,
        commonsense_dir=_path("COMMONSENSE_DIR") or claire_dir.parent / "commonsense",
        password=_text("PASSWORD"),
        lineup=_choice("LINEUP", "default", "light"),
        device=_choice("DEVICE", "auto", "cpu", "cuda", "mps"),
        precision=_choice("PRECISION", "auto", "float32", "bfloat16", "int8"),
        checkpoints_dir=_path("CHECKPOINTS_DIR"),
        memory_megabytes=_count("MEMORY_MB", 4000),
        chat_url=_text("CHAT_URL").strip(),
        chat_key=_text("CHAT_KEY").strip(),
    )


def _text(name: str) -> str:
    return os.environ.get(f"CLOZEPLAUS_{name}", "")


def _path(name: str) -> Path | None:
    return Path(_text(name)).expanduser().absolute() if _text(name) else None


def _count(name: str, default: int) -> int:
    value = _text(name).strip() or str(default)
    if not value.isdecimal():
        raise InputError(f"CLOZEPLAUS_{name} is “{value}”. Set it to a whole number.")
    return int(value)


def _choice(name: str, *choices: str) -> str:
    value = _text(name).strip().lower() or choices[0]
    if value not in choices:
        raise InputError(f"CLOZEPLAUS_{name} is “{value}”. Set it to one of: {', '.join(choices)}.")
    return value
