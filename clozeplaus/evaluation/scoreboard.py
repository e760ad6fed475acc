"""The results of `reproduce`: as JSON, and as tables beside the paper's figures."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, replace
from pathlib import Path
from typing import Any

from clozeplaus.datasets.claire import EARLIER_DEV
from clozeplaus.evaluation import paper
from clozeplaus.evaluation.measuring import ContrastFigures, Figures
from clozeplaus.results import ENSEMBLE

COMMONEST = "commonest"
NOT_RUN = "not run"
SPLIT_NAMES = {EARLIER_DEV: "Earlier dev labels (2021-10), as in the paper", "dev": "Dev labels"}
_SHIPPED = Path(__file__).with_name("scoreboard.json")
_BASELINE = paper.Row("Always the commonest class", COMMONEST)
_OUR_TABLE = "Our models"
_OURS = (
    paper.Row("Default ensemble", ENSEMBLE),
    paper.Row("Tuned RoBERTa-large", "tuned-large"),
    paper.Row("Tuned RoBERTa-base", "tuned-base"),
)
TABLES = {name: (_BASELINE, *rows) for name, rows in (paper.TABLES | {_OUR_TABLE: _OURS}).items()}


@dataclass(frozen=True)
class Scoreboard:
    """`results` is by split, then model. `gold_counts` is dev's mean ratings, to a quarter."""

    results: dict[str, dict[str, Figures]]
    not_run: dict[str, str]
    notes: dict[str, str]
    gold_counts: list[tuple[float, int]]

    @classmethod
    def shipped(cls) -> "Scoreboard":
        content = json.loads(_SHIPPED.read_bytes())
        content["results"] = {
            split: {name: _figures(one) for name, one in models.items()}
            for split, models in content["results"].items()
        }
        return cls(**content)

    def to_json(self) -> str:
        rounded = json.loads(json.dumps(asdict(self)), parse_float=lambda x: round(float(x), 4))
        return json.dumps(rounded).replace('}}}, "', '}}},\n"') + "\n"

    def table(self, name: str, split: str) -> list[dict[str, str]]:
        """Its rows as text. Each pair of figures is ours, then the paper's in brackets."""
        rows = []
        for row in TABLES[name]:
            ours = self.results[split].get(row.model)
            if ours is None and row.model not in self.not_run:
                continue
            rows.append(
                {
                    "System": row.system,
                    "Model": "" if row is _BASELINE else row.model,
                    "Accuracy": _pair(figure(ours.accuracy) if ours else NOT_RUN, row.accuracy),
                    "F-scores": _pair(format_f1(ours.f_scores) if ours else "", row.f_scores),
                    "ρ, labels": _pair(
                        figure(ours.spearman_from_labels) if ours else "", row.spearman
                    ),
                    "ρ, both labels": figure(ours.spearman_both_labels) if ours else "",
                    "ρ, scores": figure(ours.spearman) if ours else "",
                    "Note": self.not_run.get(row.model) or self.notes.get(row.model, ""),
                }
            )
        return rows

    def to_markdown(self) -> str:
        """Ours on the final labels, and the paper's systems on the labels that it had."""
        lines = ["# Results", "", "Written by `clozeplaus reproduce`."]
        lines += ["", "## The test split", "", _ON_TEST, "", *_grid(_TEST_HEADER, _test_rows())]
        if rows := self._rows(_OUR_TABLE, "dev"):
            lines += ["", "## Our models on dev", "", LEGEND, "", *rows]
        if body := common_sense_rows(self.results["dev"]):
            lines += ["", "### Common sense", "", *_grid(COMMON_SENSE_HEADER, body)]
        split = next(split for split in SPLIT_NAMES if split in self.results)
        lines += ["", "## The paper's systems on dev", "", f"{SPLIT_NAMES[split]}."]
        for name in paper.TABLES:
            if rows := self._rows(name, split):
                lines += ["", f"### {name}", "", *rows]
        by_note: dict[str, list[str]] = {}
        for name, why in self.not_run.items():
            by_note.setdefault(f"{NOT_RUN.capitalize()}. {why}", []).append(name)
        for name, note in self.notes.items():
            by_note.setdefault(note, []).append(name)
        notes = [[", ".join(names), note] for note, names in by_note.items()]
        return "\n".join([*lines, "", "## Notes", "", *_grid(["Models", "Note"], notes), ""])

    def _rows(self, name: str, split: str) -> list[str]:
        """The commonest class stands in the first table only. Notes are listed apart."""
        rows = self.table(name, split)[name != next(iter(TABLES)) :]
        cells = [[value for key, value in row.items() if key != "Note"] for row in rows]
        return _grid([key for key in rows[0] if key != "Note"], cells) if rows else []


_ON_TEST = (
    f"Ours is the default line-up with `{paper.TESTED_WEIGHTS}`, run once, with 95% intervals from "
    "a bootstrap over items. The others are as published."
)
_TEST_HEADER = ["System", "Accuracy", "Spearman"]


def _test_rows() -> list[list[str]]:
    def cell(value: float, interval: tuple[float, float] | None, form: str) -> str:
        within = f" ({interval[0]:{form}}–{interval[1]:{form}})" if interval else ""
        return f"{value:{form}}{within}"

    return [
        [
            one.system,
            cell(one.accuracy, one.accuracy_interval, ".1%"),
            cell(one.spearman, one.spearman_interval, ".3f"),
        ]
        for one in sorted((*paper.PUBLISHED, paper.OURS_ON_TEST), key=lambda one: -one.spearman)
    ]


LEGEND = (
    "The paper's figure stands in brackets after ours. F-scores are for IMPLAUSIBLE / NEUTRAL / "
    "PLAUSIBLE. ρ is Spearman's correlation: “labels” is the paper's way (predicted labels against "
    "gold scores), “both labels” uses gold labels too, and “scores” is the shared task's way."
)


COMMON_SENSE_HEADER = ["model", "set", "items", "right first", "PLAUSIBLE: right", "wrong"]


def common_sense_rows(found: Mapping[str, Figures]) -> list[list[str]]:
    return [
        [model, name, str(one.items), *(f"{share:.1%}" for share in astuple(one)[1:])]
        for model, figures in found.items()
        for name, one in figures.common_sense.items()
    ]


def _figures(stored: dict[str, Any]) -> Figures:
    sets = {name: ContrastFigures(**one) for name, one in stored.get("common_sense", {}).items()}
    return replace(Figures(**stored), common_sense=sets)


def figure(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"


def format_f1(values: Sequence[float]) -> str:
    return "/".join(f"{value:.2f}" for value in values)


def _pair(ours: str, theirs: float | Sequence[float] | None) -> str:
    if theirs is None:
        return ours
    printed = (
        format_f1(theirs) if isinstance(theirs, Sequence) else figure(theirs).removesuffix("0")
    )
    return f"{ours} ({printed})".strip()


def _grid(header: list[str], rows: list[list[str]]) -> list[str]:
    return [f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows)]
