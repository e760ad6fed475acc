"""Models named `KIND:SOURCE`, such as `surprisal:openai-community/gpt2`. They need no fitting."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path

from clozeplaus.errors import InputError
from clozeplaus.models import registry
from clozeplaus.models.contract import READING_VERSION, Signal
from clozeplaus.models.table import Model
from clozeplaus.results import RatingTask

_MAX_NAME_LENGTH = 300


def is_named(name: str) -> bool:
    measure, colon, _ = name.partition(":")
    return bool(colon) and measure in registry.KINDS and registry.KINDS[measure].headless


def forms() -> str:
    """How such models are named, for messages."""
    return ", ".join(f"{measure}:NAME" for measure, kind in registry.KINDS.items() if kind.headless)


def model(name: str, task: RatingTask | None = None) -> Model | None:
    """None if `name` is not of this form."""
    if not is_named(name):
        return None
    measure, _, source = name.partition(":")
    if not source.strip():
        raise InputError(f"Name a model after “{measure}:”.")
    if len(name) > _MAX_NAME_LENGTH or not name.isprintable():
        raise InputError(f"A model's name has up to {_MAX_NAME_LENGTH} printable characters.")
    signal = Signal(measure, source.strip(), registry.KINDS[measure].context, task=task)
    if not registry.source_of(signal).is_remote:
        signal = Signal(measure, absolute(signal.source), signal.context)
    return Model(name, (signal,), None)


def version(named: Model) -> str:
    """Without the source's path, so that it is the same on every machine that has those weights."""
    [signal] = named.signals
    revision = registry.source_of(signal).revision()
    identity = (READING_VERSION, signal.measure, revision, *registry.editions([signal]))
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:12]


def lower_is_better(name: str) -> bool:
    return is_named(name) and registry.KINDS[name.partition(":")[0]].lower_is_better


def fitted_name(name: str) -> str:
    """What `fit` calls the model once it has a head: `surprisal-gpt2`."""
    measure, _, source = name.partition(":")
    return re.sub(r"[^a-z0-9.]+", "-", f"{measure}-{Path(source).name}".lower())[:60]


def absolute(source: str) -> str:
    """The source as an absolute path if there is such a file or folder, and otherwise as it is."""
    with suppress(OSError, RuntimeError):  # too long for a path, or `~` before an unknown user
        if (path := Path(source).expanduser()).exists():
            return str(path.absolute())
    return source
