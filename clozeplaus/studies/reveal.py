"""What a room's projector and phones show, in figures and in plain words.

Each function returns the JSON that the scripts in ui/room draw.
"""

from collections.abc import Mapping
from typing import Any

from clozeplaus.analysis.correlation import spearman
from clozeplaus.errors import InputError
from clozeplaus.items import BLANK
from clozeplaus.phrases import counted
from clozeplaus.results import ENSEMBLE, format_score
from clozeplaus.store import rooms as stored
from clozeplaus.store.records import StoredItem
from clozeplaus.store.rooms import Room, Tally
from clozeplaus.studies import rooms, scoring_jobs

Shown = dict[str, Any]
ByFiller = Mapping[int, float]

_PARTING = 1.0  # points of the scale; a smaller gap is not pointed out
_AGREEMENT = ((0.7, "agree closely"), (0.4, "agree in part"), (0.1, "agree only a little"))
# What each family of models goes by, short enough for a projector.
_FAMILIES = {
    ENSEMBLE: "the model in the reveals",
    "tuned": "trained on people’s ratings",
    "bert": "how likely BERT finds the word",
    "ngram": "how common the phrase is",
    "tfidf": "which words occur",
}
_READING = "The models are still reading the items."


def on_screen(room: Room) -> Shown:
    """The counts of who has joined and answered, and what the presenter's step shows."""
    figures = _Figures(room, stored.tally(room, room.item_ids))
    by_id = {one.id: one for one in figures.tally.items}
    shown: Shown = {}
    if room.step == room.last_step:
        shown = figures.summary("the room", figures.means(), figures.each_model())
    elif room.step and (one := by_id.get(room.item_ids[(room.step - 1) // 2])):
        scored = room.step % 2 == 0
        shown = {"item": figures.spread(one, scored=scored), "scored": scored}
    gone = {"before": "", "after": "", "answered": 0}
    return {
        "name": room.study.name,
        "open": room.is_open,
        "step": room.step,
        "reached": room.reached,
        "joined": figures.tally.joined,
        "points": list(room.study.scale.points),
        "items": [figures.attendance(by_id[id]) if id in by_id else gone for id in room.item_ids],
        "shown": shown,
        "scoring": figures.keep_scoring(),
    }


def on_phone(room: Room, token: str) -> Shown:
    """One guest beside the room and the model, for the items whose scores are revealed."""
    if (guest := stored.guest(room, token)) is None:
        raise InputError("You are not in this room. Reload the page to join it.")
    alone = room.code == rooms.ALONE
    item_ids = stored.reveal_finished(guest) if alone else room.scored
    waiting = ("Thank you! Now watch the screen.", "Each item appears here once it is revealed.")
    if alone:
        waiting = ("Nothing to reveal yet", "Rate every filler of an item to see the model’s.")
    elif not room.is_open:
        waiting = ("This room has ended", "Thank you for taking part.")
    elif item_ids:
        waiting = ("You, the room and the model", "")
    shown: Shown = {"points": list(room.study.scale.points), "items": [], "waiting": waiting}
    if not item_ids:
        return shown
    figures = _Figures(room, stored.tally(room, item_ids, guest))
    if why := figures.keep_scoring():
        # A model's failure is the lead's to mend, and may name paths.
        advice = why if why == _READING else "The model’s scores are not available just now."
        return shown | {"unscored": True, "waiting": ("Your ratings are saved", advice)}
    own = figures.tally.own
    shown["items"] = [figures.beside_guest(one) for one in figures.tally.items]
    if alone or room.reached == room.last_step:
        rows = [_row("The model", figures.model_name, own, figures.model) | {"who": "model"}]
        if not alone:
            rows.append(_row("The room", "the others", own, figures.means(own)) | {"who": "room"})
        shown["summary"] = figures.summary("you", own, rows)
    return shown


class _Figures:
    """A tally's figures by filler id. "The model" is the ensemble, or the one in its place."""

    def __init__(self, room: Room, tally: Tally) -> None:
        self.study, self.tally = room.study, tally
        leading = ENSEMBLE if ENSEMBLE in tally.scores else min(tally.scores, default="")
        self.model = tally.scores.get(leading, {})
        # A member with the whole share goes by its own name, and the ensemble is no second model.
        self.scores = {name: own for name, own in tally.scores.items() if name != ENSEMBLE}
        self.model_name = next((n for n, own in self.scores.items() if own == self.model), ENSEMBLE)
        self.scores[self.model_name] = self.model
        self.texts = {
            id: text
            for one in tally.items
            for id, text in zip(one.filler_ids, one.item.fillers, strict=True)
        }

    def keep_scoring(self) -> str:
        """Why scores are missing, if any are. After a restart, this starts the models again."""
        if self.texts.keys() <= self.model.keys():
            return ""
        if job := scoring_jobs.start(self.study):
            return " ".join(job.problems) or _READING
        return "No model is scoring this study. See its models on Compare."

    def means(self, without: Mapping[int, int] | None = None) -> dict[int, float]:
        means = {}
        for id in self.texts:
            given = self.tally.given[id]
            total, number = sum(value * n for (value, _), n in given.items()), given.total()
            if without and id in without:
                total, number = total - without[id], number - 1
            if number:
                means[id] = total / number
        return means

    def attendance(self, one: StoredItem) -> Shown:
        before, _, after = one.item.sentence.partition(BLANK)
        answered = max(self.tally.given[id].total() for id in one.filler_ids)
        return {"before": before, "after": after, "answered": answered}

    def spread(self, one: StoredItem, *, scored: bool) -> Shown:
        """For the projector. Until `scored`, nothing in it follows from the model."""
        means = {id: mean for id, mean in self.means().items() if id in one.filler_ids}
        model = self.model if scored else {}
        shown = self._item(one, "the room", means, model)
        for filler, id in zip(shown["fillers"], one.filler_ids, strict=True):
            for name, blind in (("counts", True), ("late", False)):
                filler[name] = [self.tally.given[id][at, blind] for at in self.study.scale.points]
        if not means:
            shown["said"] = "Nobody has answered this item yet."
        elif scored and not means.keys() <= model.keys():
            shown["said"] = "The model has not scored this item yet."
        else:
            shown["said"] = f"{self._favourites(one, means, model)}\n{shown['said']}"
        late = sum(sum(filler["late"]) for filler in shown["fillers"])
        return shown | {"late": counted(late, "rating") if late else "", "model": self.model_name}

    def beside_guest(self, one: StoredItem) -> Shown:
        own = {id: value for id, value in self.tally.own.items() if id in one.filler_ids}
        shown = self._item(one, "you", own, self.model)
        for filler, id in zip(shown["fillers"], one.filler_ids, strict=True):
            filler["you"] = own.get(id)
        return shown

    def each_model(self) -> list[Shown]:
        means = self.means()
        rows = [
            _row(name, _FAMILIES.get(name.partition("-")[0], ""), means, scores)
            | {"who": "model" if name == self.model_name else "other"}
            for name, scores in sorted(self.scores.items())
            if scores
        ]
        return sorted(rows, key=lambda row: (-(row["spearman"] or 0), row["who"]))

    def summary(self, who: str, people: ByFiller, rows: list[Shown]) -> Shown:
        figure = _correlation(people, self.model)
        if figure is None:
            headline = "There is too little to compare."
            advice = "It takes a few ratings that are not all the same, and the model’s scores."
        else:
            words = next((words for least, words in _AGREEMENT if figure >= least), "disagree")
            headline = f"{who.capitalize()} and the model {words}."
            parted, advice = self._parting(who, people, self.model)
            for one in self.tally.items:
                if parted in one.filler_ids:
                    advice += f" That was in “{one.item.filled('___')}”"
        late = sum(
            count
            for id in self.texts
            for (_, blind), count in self.tally.given[id].items()
            if not blind
        )
        note = (
            "Spearman’s correlation: 1 is the same order from best to worst, and 0 no relation. "
            f"From {counted(len(people), 'filler')}, it is a rough guide."
        )
        if late and who != "you":
            note += f" It includes {counted(late, 'rating')} given after a reveal."
        return {"headline": headline, "advice": advice, "rows": rows, "note": note}

    def _item(self, one: StoredItem, who: str, people: ByFiller, model: ByFiller) -> Shown:
        item, means = one.item, self.means()
        before, _, after = item.sentence.partition(BLANK)
        parted, said = self._parting(who, people, model)
        fillers = [
            {
                "text": self.texts[id],
                "room": round(means[id], 1) if id in means else None,
                "model": self._shown_score(model[id]) if id in model else None,
                "parted": id == parted,
            }
            for id in one.filler_ids
        ]
        around = {"title": item.title, "previous": item.previous, "following": item.following}
        return around | {"before": before, "after": after, "fillers": fillers, "said": said}

    def _favourites(self, one: StoredItem, means: ByFiller, model: ByFiller) -> str:
        first = [id for id, mean in means.items() if mean == max(means.values())]
        by_model = max(one.filler_ids, key=model.__getitem__) if model else None
        if by_model in first:
            return f"Both put “{self.texts[by_model]}” first."
        tie = f" (level with {counted(len(first) - 1, 'other')})" * (len(first) > 1)
        other = f", and the model “{self.texts[by_model]}”" if by_model else ""
        return f"The room puts “{self.texts[first[0]]}” first{tie}{other}."

    def _parting(self, who: str, people: ByFiller, model: ByFiller) -> tuple[int | None, str]:
        """The filler on which people and the model are furthest apart, and a sentence about it."""
        scores = {id: self._shown_score(model[id]) for id in people if id in model}
        if not scores:
            return None, ""
        id = max(scores, key=lambda id: abs(people[id] - scores[id]))
        they, given = "They", f"{people[id]:.1f}"
        if who == "you":
            they, given = "You and the model", f"{people[id]}"
        if abs(people[id] - scores[id]) < _PARTING:
            return None, f"{they} are within a point on every filler."
        gave = f"{who} gave it {given}, the model {scores[id]:.1f}"
        return id, f"{they} differ most on “{self.texts[id]}”: {gave}."

    def _shown_score(self, score: float) -> float:
        return self.study.scale.from_five(float(format_score(score)))


def _row(name: str, about: str, one: ByFiller, other: ByFiller) -> Shown:
    return {"name": name, "about": about, "spearman": _correlation(one, other)}


def _correlation(one: ByFiller, other: ByFiller) -> float | None:
    both = [id for id in one if id in other]
    return spearman([one[id] for id in both], [other[id] for id in both])
