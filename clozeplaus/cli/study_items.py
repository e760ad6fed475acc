"""`clozeplaus study`: looking at a study's items and changing them."""

from typing import Annotated, Literal

from typer import Argument, Option

from clozeplaus.cli.console import say, warn
from clozeplaus.cli.study_output import Name, Out, show_table
from clozeplaus.errors import InputError
from clozeplaus.items import TEXT_FIELDS
from clozeplaus.store.records import Category, Exclusion

Id = Annotated[str, Argument(metavar="ITEM", help="The item's id, as `study items` shows it.")]
Filler = Annotated[str, Argument(help="One of its fillers.")]
Check = Annotated[bool, Option("--check", help="The check item with this id.")]
Text = Annotated[str | None, Option(help="The new text.")]
Remove = Annotated[bool, Option("--remove", help="Remove the value instead.")]


def items(
    name: Name,
    search: Annotated[str, Option(help="Words that the item or the filler must have.")] = "",
    only: Annotated[
        Literal["all", "disputed", "incomplete", "commented", "adjudicated", "retired", "checks"],
        Option(help="Which fillers."),
    ] = "all",
    sort: Annotated[str | None, Option(help="A column; with - before it, highest first.")] = None,
    out: Out = None,
) -> None:
    """List the fillers with their ratings' number, mean and SD."""
    from clozeplaus.store.item_summaries import Selection
    from clozeplaus.studies import items, manage

    study = manage.find(name)
    table = items.fillers(study, Selection(only), search)
    shown = ["item", "filler", "ratings", "wanted", "mean", "sd", "gold", "adjudicated"]
    table = items.for_file(study, table) if out else table[[*shown, "state", "sentence"]]
    if sort:
        if (column := sort.removeprefix("-")) not in table:
            raise InputError(
                f"There is no column “{column}”. Choose from {', '.join(table.columns)}."
            )
        table = table.sort_values(column, ascending=column == sort, kind="stable")
    none = "No filler fits." if search or only != "all" else "The study has no items yet."
    show_table(table, out, if_empty=none)
    if study.simulated:
        warn("These ratings are simulated.")


def item(name: Name, label: Id, check: Check = False) -> None:
    """Show an item's ratings, comments, scores and history."""
    from clozeplaus.studies import items, manage

    study = manage.find(name)
    found = items.detail(study, items.find(study, label, check=check))
    say(items.facts(study, found.stored))
    for part in ("previous", "sentence", "following"):
        if text := getattr(found.stored.item, part):
            say(text)
    scores = items.model_scores(found)
    parts = {
        "Fillers": items.summary(found),
        "Ratings": found.ratings,
        "Comments": found.comments[["rater", "filler", "comment", "time"]],
        "Scores": scores if scores.empty else scores.rename_axis("").reset_index(),
        "History": found.history,
    }
    for title, table in parts.items():
        if not table.empty:
            say(f"\n{title}")
            show_table(table)


def correct(
    name: Name,
    label: Id,
    sentence: Text = None,
    filler: Annotated[
        list[str] | None, Option(help="All of its fillers, in their order; repeat for each.")
    ] = None,
    title: Text = None,
    section: Text = None,
    previous: Text = None,
    following: Text = None,
    keep_ratings: Annotated[
        bool | None,
        Option(
            "--keep-ratings/--rate-again",
            help="One is needed if the item has ratings. Only what is respelled keeps them.",
        ),
    ] = None,
    check: Check = False,
) -> None:
    """Correct an item's text or fillers."""
    from clozeplaus.studies import items, manage

    study = manage.find(name)
    found = items.detail(study, items.find(study, label, check=check))
    if keep_ratings is None and not found.ratings.empty:
        raise InputError(
            "The item has ratings. Pass --keep-ratings for a typo, or --rate-again for a change "
            "of meaning."
        )
    given = zip(TEXT_FIELDS, (title, section, previous, sentence, following), strict=True)
    texts = {part: text for part, text in given if text is not None}
    new = items.reworded(found.stored.item, filler, **texts)
    done = items.correct(study, found.stored.id, new, keep_ratings=keep_ratings is not False)
    say("\n".join([*done.changes, str(done)]))


def add_filler(name: Name, label: Id, filler: Annotated[str, Argument(help="Its text.")]) -> None:
    """Give an item another filler. It can be a rater's own word. The item's ratings stay."""
    from clozeplaus.studies import items, manage

    study = manage.find(name)
    items.add_filler(study, items.find(study, label), filler)
    say("Added. The item goes back to raters for this filler.")


def retire(
    name: Name,
    labels: Annotated[list[str], Argument(metavar="ITEM...", help="The items' ids.")],
    undo: Annotated[bool, Option("--undo", help="Put them back in use.")] = False,
    check: Check = False,
) -> None:
    """Take items out of the rating and the results. Their ratings are kept."""
    from clozeplaus.studies import items, manage

    study = manage.find(name)
    ids = items.find_all(study, labels, check=check)
    changed = items.restore(study, ids) if undo else items.retire(study, ids)
    say(f"Items {'back in use' if undo else 'retired'}: {changed:,}.")


def more_raters(
    name: Name,
    labels: Annotated[list[str] | None, Argument(metavar="[ITEM]...", help="Their ids.")] = None,
    disputed: Annotated[bool, Option("--disputed", help="All disputed items.")] = False,
    more: Annotated[int, Option(help="How many more; a negative number takes them back.")] = 2,
) -> None:
    """Ask for more raters on some items."""
    from clozeplaus.studies import items, manage

    study = manage.find(name)
    if not labels and not disputed:
        raise InputError("Give the items' ids, or --disputed.")
    ids = {*items.find_all(study, labels or ()), *(items.disputed(study) if disputed else ())}
    say(f"Items whose number of raters changed: {items.ask_more(study, sorted(ids), more):,}.")


def gold(
    name: Name,
    label: Id,
    filler: Filler,
    value: Annotated[float | None, Argument(help="On the study's scale.")] = None,
    remove: Remove = False,
    check: Check = False,
) -> None:
    """Set a filler's gold score. `study add` takes many from a file."""
    from clozeplaus.studies import items, manage

    study = manage.find(name)
    _one_of(value, remove)
    items.set_gold(study, items.find(study, label, check=check), {filler: value})
    say("Removed." if remove else "Saved.")


def adjudicate(
    name: Name,
    label: Id,
    filler: Filler,
    value: Annotated[float | None, Argument(help="On the study's scale.")] = None,
    note: Annotated[str, Option(help="Why.")] = "",
    remove: Remove = False,
) -> None:
    """Record your decision on a filler. It is exported beside the ratings."""
    from clozeplaus.studies import items, manage

    study = manage.find(name)
    _one_of(value, remove)
    items.adjudicate(study, items.find(study, label), filler, value, note)
    say("Removed." if remove else "Recorded.")


def leave_out(
    name: Name,
    label: Id,
    filler: Filler,
    rater: Annotated[str, Argument(help="Who gave the rating.")],
    reason: Annotated[str, Option(help="Your own note, which no report shows.")] = "",
    category: Annotated[Category, Option(help="What reports say.")] = Category.OTHER,
    undo: Annotated[bool, Option("--undo", help="Count it again.")] = False,
) -> None:
    """Leave one rating out of the results."""
    from clozeplaus.studies import items, manage

    study = manage.find(name)
    why = None if undo else Exclusion(category, reason)
    items.leave_out(study, items.find(study, label), filler, rater, why)
    say("It is no longer left out." if undo else "Left out.")


def words(name: Name, out: Out = None) -> None:
    """List raters' own words, with their cloze probabilities."""
    from clozeplaus.studies import items, manage

    study = manage.find(name)
    none = "Nobody has typed a word. `clozeplaus study set --own-word` has raters asked for one."
    show_table(items.words(study), out, if_empty=none)


def merge_words(
    name: Name,
    label: Id,
    typed: Annotated[
        list[str] | None, Argument(metavar="[SPELLINGS]...", help="What raters typed.")
    ] = None,
    into: Annotated[str, Option(help="The word that they count as.")] = "",
    undo: Annotated[bool, Option("--undo", help="Undo all of the item's merges.")] = False,
) -> None:
    """Count several spellings of an item's own words as one."""
    from clozeplaus.store import spellings
    from clozeplaus.studies import items, manage

    study = manage.find(name)
    item_id = items.find(study, label)
    if undo:
        spellings.unmerge(study, item_id)
    else:
        spellings.merge(study, item_id, typed or (), into)
    show_table(spellings.counts(study, item_id).drop(columns="item_id"))


def _one_of(value: float | None, remove: bool) -> None:
    if (value is None) != remove:
        raise InputError("Give either a VALUE or --remove.")


COMMANDS = (
    items,
    item,
    correct,
    add_filler,
    retire,
    more_raters,
    gold,
    adjudicate,
    leave_out,
    words,
    merge_words,
)
