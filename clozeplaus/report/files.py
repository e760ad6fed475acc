"""The files that a report can be saved as, and its JSON."""

import io
import zipfile
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from clozeplaus.analysis import noise
from clozeplaus.analysis.intervals import Difference, Estimate
from clozeplaus.errors import InputError, ModelError
from clozeplaus.formats.writing import write_table
from clozeplaus.progress import Progress, silent
from clozeplaus.report import charts, fillers, headline, latex, markup, methods, sections
from clozeplaus.report.conditions import Conditions, Contrast, Group
from clozeplaus.report.figures import Report
from clozeplaus.report.fillers import Cloze, OwnWords
from clozeplaus.report.statistics import STATISTICS
from clozeplaus.results import ENSEMBLE
from clozeplaus.store.records import Study
from clozeplaus.studies import scoring_jobs

Json = dict[str, Any]
Writers = dict[str, Callable[[], str | bytes]]

# Which file a name's ending asks for.
BY_SUFFIX = {
    ".html": "report.html",
    ".csv": "fillers.csv",
    ".tex": "tables.tex",
    ".txt": "methods.txt",
    ".bib": "references.bib",
    ".svg": "agreement.svg",
    ".pdf": "agreement.pdf",
    ".zip": "paper.zip",
}

_WIDE, _NARROW = 6.5, 3.6  # inches


@dataclass(frozen=True)
class ReportFiles:
    """`model` gets the closer look, and `by` is the column that the fillers are grouped by.

    With `ask_model`, a file that holds raters' own words gets the language model's alternatives.
    """

    report: Report
    model: str | None
    by: str | None
    ask_model: bool = True
    progress: Progress = silent

    @cached_property
    def own_words(self) -> OwnWords:
        return OwnWords.of(self.report, self.ask_model, self.progress)

    @cached_property
    def conditions(self) -> Conditions | None:
        return Conditions(self.report, self.by) if self.by and len(self.report.compared) else None

    def writers(self) -> Writers:
        """By name, the files that the report has content for."""
        report, model = self.report, self.model
        found: Writers = {
            "report.html": lambda: markup.document(report, model, self.conditions, self.own_words),
            "fillers.csv": lambda: self._csv(fillers.filler_sheet(report)),
        }
        if report.compared.empty:
            return found
        if len(report.rated):
            found["disagreements.csv"] = lambda: self._csv(fillers.disagreement_sheet(report))
        if len(report.rated) and not report.simulated:
            found["methods.txt"] = lambda: methods.as_text(report) + "\n"
            found["methods.tex"] = lambda: methods.as_latex(report)
            found["references.bib"] = lambda: methods.bibtex(report)
        if report.models or self.by:
            found["tables.tex"] = self.latex
        if not report.data.own_words.empty:
            found["cloze.csv"] = lambda: self._csv(fillers.word_sheet(self.own_words.items))
        if report.has_correlation:
            found |= _drawn("agreement", partial(charts.agreement, report, label_width=60), _WIDE)
        if (by := self.conditions) and len(by.groups) <= charts.MAX_CONDITIONS:
            found |= _drawn("conditions", partial(charts.conditions, by, label_width=40), _WIDE)
        if model:
            found |= _drawn("scatter", partial(charts.scatter, report, model), _NARROW)
            if report.scores[model].verdicts is not None:
                found |= _drawn("verdicts", partial(charts.confusion, report, model), _NARROW)
        return found | {"paper.zip": lambda: zipped(found)}

    def named(self, path: Path) -> str | bytes:
        """The file with the path's name, or else the one that its ending asks for."""
        writers = self.writers()
        is_ours = path.name in writers or path.name == "methods.tex"
        name = path.name if is_ours else BY_SUFFIX[path.suffix.lower()]
        if name in writers:
            return writers[name]()
        why = [headline.SIMULATED] if self.report.simulated else headline.answer(self.report)
        raise InputError(f"Cannot write {path.name}. {' '.join(why)}")

    def latex(self) -> str:
        report = self.report
        shown = {
            "models": sections.models(report),
            "people": sections.people(report),
            "pairs": sections.differences(report, of=report.best),  # all would fill pages
        }
        if by := self.conditions:
            shown |= {"conditions": by.means(), "groups": by.correlations()}
        scope = " ".join([headline.scope(report), *headline.warnings(report)])
        mark = " (simulated ratings)" * report.simulated
        return "% Needs \\usepackage{booktabs}.\n" + "\n".join(
            latex.tables(one.table, one.title + mark, f"{one.note} {scope}", label)
            for label, one in shown.items()
            if one.table and one.has_table
        )

    def json(self) -> Json:
        """What `study report --json` prints."""
        report, by = self.report, self.conditions
        ceiling, filters = report.ceiling, report.filters
        models = {name: _model(report, name) for name in report.agreement.estimates}
        if member := report.ensemble_is:
            models[ENSEMBLE] = models[member] | {"same_as": member}
        gold = {name: _fields("spearman", one) for name, one in report.gold.items()}
        return {
            "study": report.study,
            "simulated": report.simulated,
            "from_means": report.from_means,
            "filters": {
                "raters": list(filters.raters),
                "kinds": list(filters.kinds),
                "blind_only": filters.blind_only,
                "where": {name: list(values) for name, values in filters.where.items()},
                "answers": {name: list(values) for name, values in filters.answers.items()},
            },
            "z_scores": report.z_scores,
            "scale": {"low": report.scale.low, "high": report.scale.high},
            "verdict_bands": list(report.scale.bands),
            "ratings": len(report.ratings),
            "raters": len(report.raters),
            "not_blind": report.not_blind,
            "excluded": len(report.left_out),
            "cautions": headline.cautions(report),
            **_flat("alpha", report.alpha),
            **_of_people(report),
            "noise_ceiling": ceiling.value,
            "noise_ceiling_reason": ceiling.reason or None,
            "split_half": ceiling.split_half,
            "reliability": ceiling.reliability,
            "raters_for_ceiling": ceiling.raters_for(noise.WANTED_CEILING),
            "plan": report.plan and asdict(report.plan),
            "models": models,
            "differences": [
                {"model": a, "against": b, **_fields("difference", gap)}
                | {"top1": _fields("difference", report.top1_differences[a, b])}
                for (a, b), gap in report.agreement.differences.items()
            ],
            "yardstick": _leave_one_out(report),
            "gold": report.with_ensemble(gold),
            "by": self.by,
            "groups": [_group(report, one) for one in by.groups] if by else [],
            "contrasts": [_contrast(report, one) for one in by.contrasts] if by else [],
            "methods": methods.as_text(report),
            "cloze": [_cloze(one) for one in self.own_words.items],
            "fillers": _fillers(report),
        }

    def _csv(self, frame: pd.DataFrame) -> bytes:
        frame = frame.assign(simulated=True) if self.report.simulated else frame
        columns, cells = list(frame.columns), frame.itertuples(index=False, name=None)
        return write_table([dict(zip(columns, row, strict=True)) for row in cells], ".csv", columns)


def score_first(study: Study, progress: Progress, warn: Callable[[str], None]) -> None:
    """Add the missing scores. The raters' figures need no model, so a failure is only a warning."""
    try:
        for model, reason in scoring_jobs.score_study(study, progress).items():
            warn(f"{model} did not answer. {reason}")
    except ModelError as error:
        warn(str(error))


def check_name(path: Path) -> None:
    if path.suffix.lower() not in BY_SUFFIX:
        raise InputError(
            f"Cannot write a report as {path.name}. End the name in .html or .csv, or for a paper "
            "in .tex, .txt, .bib, .svg, .pdf or .zip."
        )


def _drawn(stem: str, chart: Callable[[], go.Figure], inches: float) -> Writers:
    def write(kind: str) -> bytes:
        from clozeplaus.report import drawing  # Matplotlib is slow to import

        return drawing.save(chart(), kind, inches)

    return {f"{stem}.{kind}": partial(write, kind) for kind in ("svg", "pdf")}


def zipped(writers: Writers) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, write in writers.items():
            archive.writestr(name, write())
    return file.getvalue()


def _model(report: Report, name: str) -> Json:
    scores, matrix = report.scores[name], report.confusion(name)
    people, seen = report.leave_one_out.models.get(name), report.overlap.get(name)
    found = _fields("spearman", report.agreement.estimates[name])
    for one in STATISTICS:
        found |= _flat(one.key, one.compute(report, name))
    return found | {
        "top1_chance": report.within_item[name].chance,
        "confusion": None if matrix is None else matrix.tolist(),
        "minus_human": people
        and _fields("difference", people.difference)
        | {"model": people.model, "human": people.people}
        | {"beats": people.beats, "raters_compared": people.compared},
        "versions": scores.versions,
        "uploaded": scores.uploaded,
        "lower_is_better": scores.lower_is_better,
        "training_overlap": len(seen.training) if seen else 0,
        "out_of_fold": len(seen.out_of_fold) if seen else 0,
        "calibration_overlap": len(seen.calibration) if seen else 0,
    }


def _of_people(report: Report) -> Json:
    found: Json = {}
    for one in STATISTICS:
        found |= _flat(one.key, one.of_people(report)) if one.of_people else {}
    return found


def _leave_one_out(report: Report) -> Json:
    measured = report.leave_one_out
    return {
        "people": measured.people,
        "models": report.with_ensemble({name: one.model for name, one in measured.models.items()}),
        "raters": {
            report.raters[one.rater]: {
                "spearman": one.own,
                "n": one.n,
                "models": report.with_ensemble(one.models),
                "reason": one.reason or None,
            }
            for one in measured.raters
        },
    }


def _group(report: Report, group: Group) -> Json:
    models = {
        name: _fields("spearman", one) | _flat("mean", group.means[name])
        for name, one in group.spearman.items()
    }
    return {
        "value": group.value,
        "n": len(group.rows),
        **_flat("mean", group.means.get(None, Estimate.undefined("nothing is rated"))),
        "sd": group.sd,
        **_flat("alpha", group.alpha),
        "models": report.with_ensemble(models),
    }


def _contrast(report: Report, contrast: Contrast) -> Json:
    found = {name: _fields("difference", one) for name, one in contrast.differences.items()}
    return {
        "value": contrast.first.value,
        "against": contrast.second.value,
        "paired": contrast.paired,
        "people": found.pop(None, None),
        "models": report.with_ensemble({str(name): one for name, one in found.items()}),
    }


def _cloze(found: Cloze) -> Json:
    return {
        "item": found.item.id,
        "answers": found.answers,
        "words": [asdict(word) for word in found.words()],
        "alternatives": [asdict(one) for one in found.alternatives],
    }


def _fillers(report: Report) -> list[Json]:
    rows = report.rated[["item", "filler", "ratings", "mean", "sd"]].itertuples(index=False)
    return [
        {"item": item, "filler": filler, "n": count, "mean": mean, "sd": sd if count > 1 else None}
        for item, filler, count, mean, sd in rows
    ]


def _fields(name: str, one: Estimate) -> Json:
    fields = asdict(one)
    tested = {"significant": one.is_significant} if isinstance(one, Difference) else {}
    return {name: fields.pop("value")} | fields | {"reason": one.reason or None} | tested


def _flat(name: str, one: Estimate) -> Json:
    parts = {"low": one.low, "high": one.high, "items": one.items, "reason": one.reason or None}
    return {name: one.value} | {f"{name}_{key}": value for key, value in parts.items()}
