"""What `clozeplaus study report --json` prints."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from clozeplaus.analysis.intervals import Difference, Estimate
from clozeplaus.report import cloze, groups, methods, planning, sections
from clozeplaus.report.figures import Report

Json = dict[str, Any]


def to_json(report: Report, by: str | None, own_words: Sequence[cloze.Cloze]) -> Json:
    """`by` is the column that `groups` divides the fillers by."""
    ceiling, plan, filters = report.ceiling, planning.plan(report), report.filters
    return {
        "study": report.study,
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
        "cautions": sections.cautions(report),
        **_flat("alpha", report.alpha),
        "noise_ceiling": ceiling.value,
        "noise_ceiling_reason": ceiling.reason or None,
        "split_half": ceiling.split_half,
        "reliability": ceiling.reliability,
        "raters_for_ceiling": ceiling.raters_for(planning.WANTED_CEILING),
        "plan": plan and asdict(plan),
        "models": {name: _model(report, name) for name in report.agreement.estimates},
        "differences": [
            {"model": a, "against": b, **_fields("difference", gap)}
            | {"top1": _fields("difference", report.top1_differences[a, b])}
            for (a, b), gap in report.agreement.differences.items()
        ],
        "yardstick": _leave_one_out(report),
        "gold": {name: _fields("spearman", one) for name, one in report.gold.items()},
        "by": by,
        "groups": [_group(one) for one in groups.by_column(report, by).groups] if by else [],
        "methods": methods.as_text(report),
        "cloze": [_cloze(one) for one in own_words],
        "fillers": _fillers(report),
    }


def _model(report: Report, name: str) -> Json:
    scores, within, matrix = report.scores[name], report.within_item[name], report.confusion(name)
    no_verdicts = Estimate(None, None, None, 0, 0, "it gives no verdicts")
    people, seen = report.leave_one_out.models.get(name), report.overlap.get(name)
    return {
        **_fields("spearman", report.agreement.estimates[name]),
        **_flat("within_item", within.spearman),
        "within_item_items": within.spearman.items,
        **_flat("top1", within.top1),
        "top1_items": within.top1.items,
        "top1_chance": within.chance,
        **_flat("accuracy", report.accuracy.get(name, no_verdicts)),
        "confusion": None if matrix is None else matrix.tolist(),
        "minus_human": people
        and _fields("difference", people.difference)
        | {"model": people.model, "human": people.people}
        | {"beats": people.beats, "raters_compared": people.compared},
        "versions": scores.versions,
        "uploaded": scores.uploaded,
        "lower_is_better": scores.lower_is_better,
        "training_overlap": len(seen.training) if seen else 0,
        "calibration_overlap": len(seen.calibration) if seen else 0,
    }


def _leave_one_out(report: Report) -> Json:
    measured = report.leave_one_out
    return {
        "people": measured.people,
        "models": {name: one.model for name, one in measured.models.items()},
        "raters": {
            report.raters[one.rater]: {
                "spearman": one.own,
                "n": one.n,
                "models": one.models,
                "reason": one.reason or None,
            }
            for one in measured.raters
        },
    }


def _group(group: groups.Group) -> Json:
    return {
        "value": group.value,
        "n": group.fillers,
        "mean": group.mean,
        "sd": group.sd,
        **_flat("alpha", group.alpha),
        "models": {name: _fields("spearman", one) for name, one in group.models.items()},
    }


def _cloze(found: cloze.Cloze) -> Json:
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
    bounds = {f"{name}_low": one.low, f"{name}_high": one.high}
    return {name: one.value, **bounds, f"{name}_reason": one.reason or None}
