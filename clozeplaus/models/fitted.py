"""Fitted models as JSON files: shipped in the package, or made by the user in the data folder."""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from clozeplaus import settings
from clozeplaus.errors import InputError, ModelError
from clozeplaus.files import write_whole
from clozeplaus.items import Context
from clozeplaus.models import headless, registry
from clozeplaus.models.calibration import Calibration
from clozeplaus.models.contract import READING_VERSION, Signal
from clozeplaus.models.heads import Linear, Logistic, NaiveBayes, TfidfBayes
from clozeplaus.models.learnt import Learnt
from clozeplaus.models.seen import Seen
from clozeplaus.models.stack import HeldOut
from clozeplaus.models.table import BUILT_IN, HeadKind, Model
from clozeplaus.results import ENSEMBLE

# Format 2 adds `seen`, `bend_sums`, and a classifier's `line`, `points` and `levels`. All may be
# absent. It drops a calibrated head's `slopes` and `intercepts`: the odds are fitted on `held_out`.
# Format 3 adds the head `learnt`.
FORMAT = 3
SHIPPED = Path(__file__).parent / "shipped"

Head = NaiveBayes | Linear | Logistic | TfidfBayes | Calibration
HEADS: dict[HeadKind, type[Head]] = {
    HeadKind.NB: NaiveBayes,
    HeadKind.LINEAR: Linear,
    HeadKind.LOGISTIC: Logistic,
    HeadKind.TFIDF: TfidfBayes,
    HeadKind.CALIBRATED: Calibration,
    HeadKind.LEARNT: Learnt,
}
_NAME = re.compile(r"[a-z0-9][a-z0-9.-]{0,59}")


@dataclass(frozen=True)
class Fitted:
    """`items` counts what it was trained on. `version` covers its file and how text is read."""

    model: Model
    head: Head
    held_out: HeldOut
    items: int
    version: str = ""
    seen: Seen = field(default_factory=Seen)


def own_folder() -> Path:
    return settings.current().home / "models"


def names() -> list[str]:
    """The built-in models, fitted or not, then the user's own."""
    own = sorted(path.stem for path in own_folder().glob("*.json") if _NAME.fullmatch(path.stem))
    return list(dict.fromkeys([*BUILT_IN, *own]))


def check_known(name: str) -> None:
    if name not in BUILT_IN and name not in names():
        raise InputError(
            f"There is no model “{name}”. `clozeplaus models` lists them. Name a checkpoint or a "
            f"chat model as {headless.forms()}."
        )


def check_new_name(name: str) -> None:
    if name == ENSEMBLE or not _NAME.fullmatch(name):
        raise InputError(
            f"“{name}” cannot name a model. Use up to 60 lower-case letters, digits, dots and "
            f"hyphens, and not “{ENSEMBLE}”."
        )


def find(name: str) -> Fitted | None:
    """The user's fit before the shipped one."""
    check_known(name)
    for path in (own_folder() / f"{name}.json", SHIPPED / f"{name}.json"):
        if path.exists():
            return _read(path, path.stat().st_mtime_ns)
    return None


def load_each(wanted: Iterable[str]) -> tuple[dict[str, Fitted], dict[str, str]]:
    """The models that are fitted and readable, and for each of the others why it is not."""
    loaded, failures = {}, {}
    for name in wanted:
        try:
            if headless.is_named(name):
                failures[name] = f"It has no head. `clozeplaus fit {name}` gives it one."
            elif found := find(name):
                loaded[name] = found
            else:
                failures[name] = f"It is not fitted yet. Run `clozeplaus fit {name}`."
        except ModelError as error:
            failures[name] = str(error)
    return loaded, failures


def definition(name: str) -> Model:
    found = find(name)
    return found.model if found else BUILT_IN[name]


def save(fitted: Fitted) -> Path:
    """Write into the data folder. An adapter must lie there already."""
    signals = [
        {
            "measure": one.measure,
            "source": one.source,
            "context": one.context,
            "revision": one.revision,
            "adapter": Path(one.adapter).name,
        }
        for one in fitted.model.signals
    ]
    content = {
        "format": FORMAT,
        "signals": signals,
        "head": fitted.model.head,
        "sample": fitted.model.sample,
        "items": fitted.items,
        "parameters": asdict(fitted.head),
        "held_out": asdict(fitted.held_out),
        "seen": fitted.seen.to_json(),
    }
    lines = [f"{json.dumps(key)}:{json.dumps(value)}" for key, value in content.items()]
    path = own_folder() / f"{fitted.model.name}.json"
    write_whole(path, "{\n" + ",\n".join(lines) + "\n}\n")
    return path


@lru_cache(maxsize=128)
def _read(path: Path, _changed: int) -> Fitted:
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise ModelError(f"{path} was made by a newer clozeplaus. Upgrade to use it.")
        signals = tuple(
            Signal(
                one["measure"],
                one["source"],
                Context(one["context"]),
                one["revision"],
                str(path.parent / one["adapter"]) if one["adapter"] else "",
            )
            for one in content["signals"]
        )
        if unknown := {one.measure for one in signals} - set(registry.KINDS):
            raise ModelError(f"{path} reads the signal `{min(unknown)}`, which is not installed.")
        head, held_out = HeadKind(content["head"]), HeldOut(**content["held_out"])
        seen, parameters = content.pop("seen", None), content["parameters"]
        if head == HeadKind.CALIBRATED:
            parameters = {name: parameters[name] for name in ("points", "levels", "cuts")}
        identity = [READING_VERSION, content, *registry.editions(signals)]
        own = HEADS[head](**parameters)
        if seen:
            known = Seen.from_json(seen)
        else:
            known = Seen.inferred(
                held_out.key, content["items"], fitted=head != HeadKind.CALIBRATED
            )
        return Fitted(
            Model(path.stem, signals, head, content["sample"]),
            own,
            held_out,
            content["items"],
            hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:12],
            replace(known, out_of_fold=frozenset(own.fold_of if isinstance(own, Learnt) else ())),
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{path} is damaged. Delete it and fit the model again.") from error
