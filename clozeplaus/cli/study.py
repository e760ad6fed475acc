"""`clozeplaus study`: creating, setting, showing and deleting studies; `backup` and `restore`."""

import json
from collections.abc import Callable, Iterator, Sequence
from inspect import Parameter, Signature
from pathlib import Path
from typing import Annotated, Any

import typer

from clozeplaus import study_rules
from clozeplaus.cli.console import print_table, say, warn
from clozeplaus.cli.study_models import ModelsOption
from clozeplaus.cli.study_output import Name, Yes, confirm
from clozeplaus.errors import InputError
from clozeplaus.store.records import Study
from clozeplaus.study_rules import DEFAULT_RULES, SETTINGS, Document, Questions, Setting


def _with_settings(
    act: Callable[[str, dict[str, Any], Sequence[str]], None],
) -> Callable[..., None]:
    """A command with an option for each setting. `act` gets the study, those given, and models."""

    def command(name: str, model: list[str] | None, **options: Any) -> None:
        typed = {key: _typed(one, options) for key, one in SETTINGS.items()}
        if model:
            from clozeplaus.studies import model_choice

            model_choice.check(model)  # before anything is written
        act(name, {key: value for key, value in typed.items() if value is not None}, model or ())

    options = [option for one in SETTINGS.values() for option in _options(one)]
    parameters = [
        Parameter("name", Parameter.POSITIONAL_OR_KEYWORD, annotation=Name),
        *(
            Parameter(key, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            for key, annotation in [*options, ("model", ModelsOption)]
        ),
    ]
    vars(command)["__signature__"] = Signature(parameters)
    command.__annotations__ = {one.name: one.annotation for one in parameters}
    command.__name__, command.__doc__ = act.__name__, act.__doc__
    return command


def _options(setting: Setting) -> Iterator[tuple[str, object]]:
    at_first = study_rules.typed(DEFAULT_RULES)[setting.name]
    kind: Any = int if at_first is None else type(at_first)
    text = f"{setting.label}. {setting.help}"
    if isinstance(setting, Document):
        kind, text = Path, f"{setting.label}, from a file. {setting.help}"
    elif isinstance(setting, Questions):
        kind, text = list[str], f"{text} Repeat for more; they replace all, and '' removes all."
    elif at_first:
        text += f" At first: {at_first}"
    yield setting.name, Annotated[kind | None, typer.Option(*setting.flags, help=text)]
    if isinstance(setting, Document) and setting.removable:
        flag = typer.Option(f"--no-{setting.name}", help=f"Remove the {setting.label.lower()}.")
        yield f"no_{setting.name}", Annotated[bool | None, flag]


def _typed(setting: Setting, options: dict[str, Any]) -> object:
    value = "" if options.get(f"no_{setting.name}") else options[setting.name]
    if isinstance(value, Path):
        from clozeplaus.formats.tables import read_text

        return read_text(value)
    return "\n".join(value) if isinstance(value, list) else value


@_with_settings
def create(name: str, typed: dict[str, Any], models: Sequence[str]) -> None:
    """Create a study."""
    from clozeplaus.studies import manage

    study = manage.create(name, **study_rules.parsed(DEFAULT_RULES, typed))
    say(f"Created the study “{study.name}”.")
    _choose_models(study, models)


@_with_settings
def change(name: str, typed: dict[str, Any], models: Sequence[str]) -> None:
    """Change a study's rules."""
    from clozeplaus.studies import manage

    if not typed and not models:
        raise InputError("There is nothing to change. Give an option, such as --raters-per-item.")
    study = manage.find(name)
    for note in manage.change(study, **study_rules.parsed(study, typed)):
        warn(note)
    _choose_models(study, models)
    say("Changed.")


def show(
    name: Name, as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False
) -> None:
    """Show where a study stands, and its rules."""
    from clozeplaus.studies import manage

    study = manage.find(name)
    far, rules = manage.completion(study), study_rules.typed(study)
    if as_json:
        print(json.dumps({"study": study.name, "simulated": study.simulated, "rules": rules}))
        return
    say(f"{study.name}: {manage.progress(study, far)} {manage.so_far(far)}.\n")
    for rule in sorted(rules, key=lambda one: isinstance(SETTINGS[one], Document)):
        value = rules[rule]
        shown = ("yes" if value else "no") if isinstance(value, bool) else value
        lines = ("none" if shown in (None, "") else str(shown)).splitlines()
        say("\n    ".join([f"{rule.replace('_', ' ')}: {lines[0]}", *lines[1:]]))


def list_studies() -> None:
    """List the studies, and how far each is."""
    from clozeplaus.studies import manage

    rows = []
    for study in manage.list_studies():
        far = manage.completion(study)
        counts = far.items, far.complete, far.raters, far.ratings
        name = study.name + " (simulated)" * study.simulated
        rows.append([name, *map(str, counts), study.status])
    header = ["study", "items", "complete", "raters", "ratings"]
    if any(row[-1] != "open" for row in rows):
        header.append("status")
    print_table(header, [row[: len(header)] for row in rows])
    if not rows:
        warn("There is no study yet. `clozeplaus study create NAME` makes one.")


def practice(
    name: Name,
    file: Annotated[
        Path | None, typer.Argument(help="Items to add, with `gold` and `explanation` columns.")
    ] = None,
    sentence: Annotated[str | None, typer.Option(help="One to add, with a blank.")] = None,
    filler: Annotated[str | None, typer.Option(help="Its filler.")] = None,
    expected: Annotated[int | None, typer.Option(help="Its expected rating.")] = None,
    why: Annotated[str, typer.Option(help="Why that is expected.")] = "",
    remove: Annotated[int | None, typer.Option(help="The number of one to remove.")] = None,
) -> None:
    """Add, remove or list the items that raters try first."""
    from clozeplaus.studies import manage
    from clozeplaus.studies import practice as practising

    typed = [one is not None for one in (sentence, filler, expected)]
    if (
        any(typed) != all(typed)
        or [remove is not None, file is not None, all(typed)].count(True) > 1
    ):
        raise InputError(
            "Give one of: a FILE, --remove NUMBER, or --sentence with --filler and --expected."
        )
    study = manage.find(name)
    if remove is not None:
        practising.remove(study, remove)
    elif file:
        say(practising.add_file(study, file))
    elif sentence is not None and filler is not None and expected is not None:
        say(practising.add(study, sentence, filler, expected, why))
    rows = [
        [str(number), one.item.sentence, one.item.fillers[0], str(one.expected), one.explanation]
        for number, one in enumerate(practising.of_study(study), 1)
    ]
    print_table(["number", "sentence", "filler", "expected", "why"], rows)


def delete(name: Name, yes: Yes = False) -> None:
    """Delete a study with its items, raters and ratings."""
    from clozeplaus.studies import manage

    study = manage.find(name)
    if not yes:
        holds = "items: {:,}, ratings: {:,}".format(*manage.size(study))
        confirm(f"Delete “{study.name}” ({holds}) for good?")
    manage.delete(study)
    say(f"Deleted the study “{study.name}”.")


def backup(
    out: Annotated[
        Path | None, typer.Option(help="A new file.", show_default="in backups/ in the data folder")
    ] = None,
) -> None:
    """Copy every study into one SQLite file. Prints its path. The app may be running."""
    from clozeplaus.store.db import backups

    print(backups.back_up(out))


def restore(file: Annotated[Path, typer.Argument(help="A file made by `backup`.")]) -> None:
    """Fill an empty database, SQLite or PostgreSQL, from a backup."""
    from clozeplaus.studies import manage

    manage.restore_backup(file)
    print(f"Restored {file}.")


def _choose_models(study: Study, models: Sequence[str]) -> None:
    if models:
        from clozeplaus.studies import model_choice

        for note in model_choice.choose(study, models):
            warn(note)
