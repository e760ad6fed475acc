"""The commands that fetch data and train weights."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from clozeplaus.cli.console import progress_bars, warn

Seed = Annotated[int, typer.Option(min=0, max=2**31, help="Seeds everything that is random.")]
data = typer.Typer(help="Get the training data.", no_args_is_help=True)


class Task(StrEnum):
    WORDS = "words"
    VERSIONS = "versions"


@data.command()
def fetch(
    url: Annotated[str, typer.Option(help="A mirror that holds CLAIRE's nine files.")] = "",
    comve_url: Annotated[
        str, typer.Option(help="A mirror that holds ComVE's train.csv and dev.csv.")
    ] = "",
) -> None:
    """Download CLAIRE (CC BY-NC-SA 3.0) and ComVE (CC BY-SA 4.0), and check their checksums."""
    from clozeplaus.datasets import claire, comve

    with progress_bars() as progress:
        print(f"CLAIRE is in {claire.fetch(url or claire.URL, progress)}")
        if url and not comve_url:
            warn("ComVE was not fetched, since --url is a mirror of CLAIRE. Add --comve-url.")
        else:
            print(f"ComVE is in {comve.fetch(comve_url or comve.URL, progress)}")


def train(
    name: Annotated[
        str, typer.Argument(help="tuned-base, tuned-large or a new name.")
    ] = "tuned-base",
    files: Annotated[
        list[Path] | None,
        typer.Option("--data", help="X_data.tsv in CLAIRE's layout; repeatable. Default: CLAIRE."),
    ] = None,
    dev: Annotated[
        Path | None,
        typer.Option(help="Items to hold out and calibrate on. Default: a fifth of --data."),
    ] = None,
    start: Annotated[
        str, typer.Option(help="A tuned model to go on from. Default with --data: the line-up's.")
    ] = "",
    backbone: Annotated[
        str, typer.Option(help="Begin a new adapter on this BERT or RoBERTa instead.")
    ] = "",
    epochs: Annotated[int | None, typer.Option(min=1, help="Passes over the items.")] = None,
    common_sense: Annotated[
        bool | None,
        typer.Option(
            help="Add ComVE and the near misses. Default: yes, but for --data with --backbone."
        ),
    ] = None,
    teachers: Annotated[
        int, typer.Option(min=0, max=20, help="Distil so many large teachers. It needs a GPU.")
    ] = 0,
    dev_folds: Annotated[
        bool, typer.Option("--dev-folds", help="Go on to train on the calibration items, in folds.")
    ] = False,
    seed: Seed = 0,
) -> None:
    """Train a tuned model. After an interruption, the same command goes on."""
    from clozeplaus.datasets import claire, comve, near_misses
    from clozeplaus.formats.claire import read_labelled
    from clozeplaus.training import tuning

    items = (
        [one for file in files for one in read_labelled(file)] if files else claire.load("train")
    )
    if dev:
        held = read_labelled(dev)
    elif files:
        items, held = tuning.hold_out(items)
    else:
        held = claire.load("dev")
    if files and not (start or backbone):
        start = tuning.default_start(name)
    if common_sense is None:
        common_sense = bool(start) or not files
    has_comve = comve.path("train").exists()
    if common_sense and not (has_comve or start):
        warn("Training goes on without ComVE, which is missing. `clozeplaus data fetch` gets it.")
    with progress_bars() as progress:
        trained = tuning.train(
            name,
            items,
            held,
            comve=comve.load("train") if common_sense and has_comve else (),
            near_misses=near_misses.load("train") if common_sense else (),
            start=start,
            backbone=backbone,
            epochs=epochs,
            teachers=teachers,
            dev_folds=dev_folds,
            seed=seed,
            progress=progress,
        )
    print(f"Trained {name}: {trained.path}")
    print(trained.quality)


def train_tagger(
    name: Annotated[str, typer.Argument(help="tuned-base or tuned-large.")] = "tuned-base",
) -> None:
    """Train the tagger with which `review` finds unclear places."""
    from clozeplaus.training import tagging

    with progress_bars() as progress:
        print(f"Trained the tagger of {name}: {tagging.train_and_save(name, progress)}")


def adapt(
    corpus: Annotated[Path, typer.Argument(help="wikiHow articles, or revision pairs.")],
    task: Annotated[
        Task, typer.Option(help="Predict masked words, or tell newer sentences from older.")
    ] = Task.WORDS,
    encoder: Annotated[
        str, typer.Option(help="Where to start. Default: BERT-base; for versions, ELECTRA.")
    ] = "",
    steps: Annotated[int | None, typer.Option(min=1, help="Stop after so many batches.")] = None,
    seed: Seed = 0,
) -> None:
    """Train an encoder on wikiHow text, then fit bert-base-adapt-nb or version-nb. It resumes."""
    from clozeplaus.datasets import claire
    from clozeplaus.models.transformer import checkpoints
    from clozeplaus.training import domain_pretraining, fitting

    versions = task is Task.VERSIONS
    usual = checkpoints.ELECTRA if versions else checkpoints.BERT_BASE
    name = "version-nb" if versions else "bert-base-adapt-nb"
    if claire.has("dev") and not claire.has("test"):
        warn("CLAIRE's test split is not here, so only dev's articles can be left out.")
    source = fitting.named_source(encoder) or usual.name
    with progress_bars() as progress:
        run = domain_pretraining.adapt(
            corpus, source, versions=versions, steps=steps, seed=seed, progress=progress
        )
        fitting.fit(fitting.known_model(name), progress)
    print(f"Trained for {run.steps:,} steps, leaving out {run.left_out:,} entries: {run.folder}")
    print(f"Fitted {name}.")
