"""`clozeplaus study`: a study's models and their scores."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from clozeplaus.cli.check import Columns
from clozeplaus.cli.console import print_table, progress_bars, say, warn
from clozeplaus.cli.score import JsonOption
from clozeplaus.cli.study_output import Name

if TYPE_CHECKING:
    from clozeplaus.studies.model_choice import Status

ModelsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--model", help="One of the study's models; repeat for more. `ensemble` is the line-up."
    ),
]


def models(name: Name) -> None:
    """List a study's models, their coverage and versions."""
    from clozeplaus.studies import manage, model_choice, scoring_jobs

    status = model_choice.status(manage.find(name))
    print_table(
        ["model", "fillers scored", "state", "version"],
        [
            [one.name, f"{one.scored:,} of {status.fillers:,}", one.state, ", ".join(one.versions)]
            for one in status.models.values()
        ],
    )
    _warn_of_versions(status)
    if scoring_jobs.is_paused(status.study):
        warn("The app’s background scoring is paused. `clozeplaus study resume-scoring` ends that.")


def score(
    name: Name,
    again: Annotated[
        bool, typer.Option("--again", help="Also replace the scores that are out of date.")
    ] = False,
) -> None:
    """Have the study's models score the items that lack scores."""
    from clozeplaus.studies import manage, model_choice, scoring_jobs

    study = manage.find(name)
    with progress_bars() as progress:
        failures = scoring_jobs.drop_out_of_date(study, progress) if again else {}
        before = scoring_jobs.unscored(study)
        failures |= scoring_jobs.score_study(study, progress)
    left = scoring_jobs.unscored(study)
    print(f"Items scored: {before - left:,}." + (f" Not fully scored: {left:,}." if left else ""))
    for model, reason in failures.items():
        warn(f"{model} did not answer. {reason}")
    _warn_of_versions(model_choice.status(study))


def learn(
    study: Name,
    name: Annotated[str, typer.Option(help="What to call the new model.")],
    as_json: JsonOption = False,
) -> None:
    """Fit the tuned model to the study's mean ratings or gold scores, as a new model."""
    from clozeplaus.studies import manage
    from clozeplaus.training import learning

    with progress_bars() as progress:
        learnt = learning.learn(manage.find(study), name, progress)
    if as_json:
        print(json.dumps(learnt.to_dict()))
        return
    print(f"{learnt.answer}\n")
    rows = [[f"{size:,}", f"{value:.3f}"] for size, value in learnt.curve.items()]
    print_table(["items learnt from", "Spearman"], rows)
    print(f"\n{learnt.outlook}\n\nUse it with `--model {name}`. Its files are:")
    print(*learnt.files, sep="\n")


def example(
    name: Annotated[str, typer.Argument(help="What to call the study.")] = "",
    claire: Annotated[
        bool, typer.Option("--claire", help="Download CLAIRE and use a sample of its test split.")
    ] = False,
) -> None:
    """Create a study to look at: the bundled items with simulated raters."""
    from clozeplaus.studies import examples

    with progress_bars() as progress:
        made = examples.claire_sample(name, progress) if claire else examples.simulated(name)
    say(f"The study “{made.name}” is ready. Open Compare, or run `clozeplaus study report`.")
    if made.simulated:
        print("Its raters are simulated, and one of them is careless.")


def pause_scoring(name: Name) -> None:
    """Stop the app from scoring this study in the background."""
    from clozeplaus.studies import manage, scoring_jobs

    scoring_jobs.set_paused(manage.find(name), True)
    print("Background scoring is paused.")


def resume_scoring(name: Name) -> None:
    """Let the app score this study in the background again."""
    from clozeplaus.studies import manage, scoring_jobs

    scoring_jobs.set_paused(manage.find(name), False)
    print("Background scoring goes on when the study is next shown on Studies or Compare.")


def add_scores(
    study: Name,
    file: Annotated[
        Path, typer.Argument(help="A table with item, filler and score, or SemEval rows.")
    ],
    name: Annotated[str, typer.Option(help="What to call the model.")],
    lower_is_better: Annotated[
        bool, typer.Option("--lower-is-better", help="As with surprisal or a loss.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and store nothing.")] = False,
    column: Columns = None,
) -> None:
    """Add the scores of a model that ran elsewhere. They may be on any scale."""
    from clozeplaus.formats.options import ReadOptions, parse_columns
    from clozeplaus.studies import manage
    from clozeplaus.studies.transfer import scores

    given = manage.find(study), name, file, "", ReadOptions(parse_columns(column))
    upload = scores.add(*given, lower_is_better=lower_is_better, dry_run=dry_run)
    print(upload.summary() + (" Nothing was stored: this is a dry run." if dry_run else ""))
    for line in upload.details():
        warn(line)


def remove_scores(
    study: Name, name: Annotated[str, typer.Option(help="The uploaded model.")]
) -> None:
    """Delete a model that `add-scores` added."""
    from clozeplaus.studies import manage
    from clozeplaus.studies.transfer import scores

    scores.remove(manage.find(study), name)
    print(f"Removed {name} and its scores.")


def _warn_of_versions(status: "Status") -> None:
    for note in status.notes():
        warn(note)
    if status.out_of_date:
        warn("`clozeplaus study score --again` replaces the scores that are out of date.")
