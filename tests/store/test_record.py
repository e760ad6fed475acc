"""A study's record stays true, whatever its lead and its raters do in whatever order.

Hypothesis drives a study through the app's entry points, beside a plain model of what must come
of it. Give a new feature a rule here.
"""

import copy
import gzip
import json
import re
from collections import Counter
from contextlib import suppress
from dataclasses import astuple, dataclass, field, replace
from itertools import count
from pathlib import Path

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from clozeplaus.errors import InputError
from clozeplaus.formats.options import ReadOptions
from clozeplaus.items import make_item
from clozeplaus.report import methods
from clozeplaus.report.figures import Report
from clozeplaus.store.db import engines
from clozeplaus.store.raters import ErasedError
from clozeplaus.store.records import Category, Exclusion
from clozeplaus.studies import (
    data,
    items,
    manage,
    practice,
    prolific,
    raters,
    ratings,
    rooms,
    scoring_jobs,
)
from clozeplaus.studies.transfer import archives, exports, scores
from clozeplaus.studies.transfer import items as item_files
from clozeplaus.studies.transfer import ratings as rating_files
from tests.store.making import result
from tests.store.tabs import Tab

STUDY = manage.DEFAULT_STUDY  # so that the Score page's ratings go to it too
INVITED, BY_OPEN_LINK = ("Annabel", "Bartosz"), "Chidike"
GUEST = "guest-2bb80d537b1d"  # whose browser holds "secret"
NAMES = st.sampled_from([*INVITED, BY_OPEN_LINK, GUEST])
NUMBERS = count(1)  # not one twice, since sight of a sentence's scores outlasts its study
PICK, VALUE = st.integers(0, 99), st.integers(1, 5)
# No two are near enough to be a respelling of each other.
WORDS = [a + b for a in ("kettle", "muffin", "violin", "anchor") for b in ("", " drawer", " soup")]
VERBS = ("Cover the pot", "Never wake a bear", "Always mend torn sails", "Quickly juggle lemons")
PRIVATE = "is no native speaker"


@dataclass
class Item:
    sentence: str
    fillers: dict[str, int]  # by text, a number that stays for as long as the meaning does
    retired: bool = False
    corrected_after_rating: bool = False


@dataclass
class Rating:
    value: int
    origin: str
    blind: bool = True
    rules: dict | None = None  # those on the Rate page that it came from
    consented: bool = False
    finished: bool = False
    left_out: bool = False


@dataclass
class Person:
    excluded: bool = False
    consented: bool | None = None
    practised: bool = False


@dataclass
class Model:
    items: dict[str, Item] = field(default_factory=dict)
    meanings: dict[tuple[str, str], int] = field(default_factory=dict)  # by sentence and filler
    ratings: dict[tuple[str, int], Rating] = field(default_factory=dict)
    people: dict[str, Person] = field(default_factory=dict)
    rules: dict[int, dict] = field(default_factory=dict)  # by version
    scores: dict[int, float] = field(default_factory=dict)  # the uploaded ones, by meaning
    files: list = field(default_factory=list)
    erased: Counter = field(default_factory=Counter)  # by whether they had been excluded
    refusals: int = 0

    def in_use(self):
        return {
            meaning: (item.sentence, text)
            for item in self.items.values()
            for text, meaning in item.fillers.items()
            if not item.retired
        }

    def counted(self):
        def counts(name, meaning, rating):
            person = self.people[name]
            stands = rating.finished and not rating.left_out and meaning in self.in_use()
            return stands and not person.excluded and person.consented is not False

        return {key: rating for key, rating in self.ratings.items() if counts(*key, rating)}

    def erase(self, name):
        if person := self.people.pop(name, None):
            rated = any(rater == name for rater, _ in self.ratings)
            if rated or person.consented or person.excluded:
                self.erased[person.excluded] += 1
            elif person.consented is False:
                self.refusals += 1
            self.ratings = {key: one for key, one in self.ratings.items() if key[0] != name}


def pick(choices, number):
    choices = list(choices)
    return choices[number % len(choices)]


class StudyLife(RuleBasedStateMachine):
    @initialize(value=VALUE)
    def create(self, value):
        """As a room, which is an ordinary study with one more way in."""
        self.model, self.tabs, self.archives = Model(), {}, []
        self.steps = -1
        self.erased, self.seen = set(), set()  # no restoring undoes either
        first = make_item(f"Rinse cup {next(NUMBERS)} with a ___.", ["cloth", "moon"])
        self.room = rooms.create([first], STUDY)
        (stored,) = data.load(self.study).items.values()
        self._worded(stored.id, first.sentence, dict.fromkeys(first.fillers))
        raters.open_link(self.study)
        self.model.rules[self.study.rules_version] = {"question": self.study.question}
        self.add_item()
        self.rate(INVITED[0], value, 2)

    def teardown(self):
        for study in manage.list_studies():
            manage.delete(study)

    @property
    def study(self):
        return manage.find(STUDY)

    def _worded(self, label, sentence, fillers):
        """`fillers` has each one's meaning, or None for a new one."""
        fillers = {text: meaning or next(NUMBERS) for text, meaning in fillers.items()}
        item = self.model.items.setdefault(label, Item(sentence, fillers))
        item.sentence, item.fillers = sentence, fillers
        self.model.meanings |= {(sentence, text): meaning for text, meaning in fillers.items()}

    def _add_items(self, content, **options):
        offer = item_files.read(self.study, content, "items.csv", ReadOptions(**options))
        choices = item_files.Choices(ratings=offer.brings_ratings)
        item_files.apply(item_files.plan(self.study, offer), choices)

    @precondition(lambda self: len(self.model.items) < 4)
    @rule()
    def add_item(self):
        label = f"i{next(NUMBERS)}"
        sentence = f"{VERBS[0]} {label} with a ______."
        content = f"id,sentence,filler1,filler2\n{label},{sentence},cloth,moon\n".encode()
        self._add_items(content)
        self._worded(label, sentence, {"cloth": None, "moon": None})
        self.model.files.append(("items", content))

    @precondition(lambda self: len(self.model.items) < 4)
    @rule(value=st.integers(2, 5))
    def add_a_rated_pair(self, value):
        number = next(NUMBERS)
        label, name, sentence = f"p{number}", f"Norms{number}x", f"Cook {number} ate the ______."
        rows = [
            f"{label},{sentence.replace('______', word)},{name},{value}"
            for word in ("cloth", "pie")
        ]
        content = "\n".join(["item,sentence,rater,rating", *rows]).encode()
        self._add_items(content, pairs=True)
        self._worded(label, sentence, {"cloth": None, "pie": None})
        self._imported(name, self.model.items[label].fillers.values(), value)
        self.model.files.append(("pairs", content))

    def _imported(self, name, meanings, value):
        if name not in self.erased:
            self.model.people.setdefault(name, Person())
            for meaning in meanings:
                rating = Rating(value, "import", self._is_blind(name, meaning), finished=True)
                self.model.ratings.setdefault((name, meaning), rating)

    def _is_blind(self, name, meaning):
        wordings = self.model.meanings.items()
        return not any((name, text) in self.seen for (text, _), one in wordings if one == meaning)

    def _rated(self, name, meaning, value, origin, rules=None):
        """The same value again changes nothing."""
        rating = self.model.ratings.setdefault((name, meaning), Rating(0, origin))
        if rating.value != value:
            rating.value, rating.origin, rating.rules = value, origin, rules
            rating.blind = self._is_blind(name, meaning)
            rating.consented = bool(self.model.people[name].consented)
        return rating

    def _tab(self, name):
        """The rater's tab, which stays open and so may show an earlier state of the study."""
        if name in self.erased:
            Tab(open=self.study.open_token, participant=name).press("agree")
            with suppress(InputError):
                self._arrive(name)
            return None
        if name not in self.tabs or self.tabs[name].turn is None:
            if name == GUEST and not self.room:
                return None
            self.tabs[name] = self._arrive(name)
            if name != BY_OPEN_LINK or not self.study.consent:
                self.model.people.setdefault(name, Person())
        return self.tabs[name]

    def _arrive(self, name):
        if name == BY_OPEN_LINK:
            return Tab(open=self.study.open_token, participant=name)
        if name != GUEST or not self.room:
            return Tab(invite=raters.invite(self.study, name))
        tab = Tab(invite=rooms.join(self.room, "secret"))
        if self.room.reached and name not in self.model.people:
            self._see([name], next(iter(self.model.items.values())))
        return tab

    def _see(self, names, item):
        self.seen |= {(name, item.sentence) for name in names}

    @precondition(lambda self: self.room and not self.room.reached)
    @rule()
    def reveal_the_rooms_item(self):
        rooms.go_to(self.room, 2)
        self.room = rooms.find(self.room.code)
        self._see(self.model.people, next(iter(self.model.items.values())))

    @rule(name=st.sampled_from(INVITED), number=PICK, value=VALUE)
    def rate_beside_the_scores(self, name, number, value):
        label, item = pick(self.model.items.items(), number)
        if item.retired:
            return
        shown = items.stored(self.study, items.find(self.study, label)).item
        with suppress(ErasedError):
            ratings.save_seen_ratings(
                shown, result(shown), name, dict.fromkeys(item.fillers, value)
            )
        if name not in self.erased:
            self.model.people.setdefault(name, Person())
            self._see([name], item)
            for meaning in item.fillers.values():
                self._rated(name, meaning, value, "score page").finished = True

    @rule(name=NAMES, value=VALUE, presses=st.sampled_from([2, 4, 1, 3]))
    def rate(self, name, value, presses):
        if (tab := self._tab(name)) is None:
            return
        if name in self.model.people and self.model.people[name].consented is False:
            tab.press("reconsider")
        if tab.screen["kind"] == "consent":
            tab.press("agree")
            self.model.people.setdefault(name, Person()).consented = True
        while tab.screen["kind"] == "practice":
            tab.press("practised")
            self.model.people[name].practised = True
        for _ in range(presses):
            self._press(name, tab, value)

    @rule(name=NAMES, value=VALUE)
    def go_back_and_rate_again(self, name, value):
        if name in self.tabs and name not in self.erased:
            self.tabs[name].press("back")
            self._press(name, self.tabs[name], value)

    def _press(self, name, tab, value):
        turn, version = tab.turn, tab.screen.get("rules")
        if turn is None or tab.press("rate", value=value, seconds=2.0).kind != "saved":
            return
        model, meaning = self.model, self.model.meanings[turn.item.sentence, turn.filler]
        self._rated(name, meaning, value, "rate page", model.rules[version])
        for item in model.items.values():
            own = [model.ratings.get((name, one)) for one in item.fillers.values()]
            if meaning in item.fillers.values() and all(own):
                for one in own:
                    one.finished = True

    @precondition(lambda self: self.study.consent)
    @rule(name=NAMES)
    def decline(self, name):
        self.tabs.pop(name, None)
        if (tab := self._tab(name)) and tab.screen["kind"] == "consent":
            tab.press("decline")
            if name in self.model.people:
                self.model.people[name].consented = False
            else:
                self.model.refusals += 1

    @rule(number=PICK, how=st.sampled_from(["typo", "other filler", "other sentence"]))
    def correct(self, number, how):
        label, item = pick(self.model.items.items(), number)
        sentence, ((first, meaning), *others) = item.sentence, item.fillers.items()
        if how == "typo":
            fillers = {first + first[-1]: meaning} | dict(others)
        elif how == "other filler":
            unused = [word for word in WORDS if (sentence, word) not in self.model.meanings]
            fillers = {unused[0]: None} | dict(others)
        else:
            verb = next(one for one in VERBS[1:] if not sentence.startswith(one))
            sentence = f"{verb} {label} step {next(NUMBERS)} with a ______."
            fillers = dict.fromkeys(item.fillers)
        item.corrected_after_rating |= any(
            one in item.fillers.values() for _, one in self.model.ratings
        )
        study = self.study
        stored = items.stored(study, items.find(study, label))
        new = items.reworded(stored.item, list(fillers), sentence=sentence)
        items.correct(study, stored.id, new, keep_ratings=how != "other sentence")
        self._worded(label, sentence, fillers)

    @rule(number=PICK)
    def retire_or_restore(self, number):
        label, item = pick(self.model.items.items(), number)
        (items.restore if item.retired else items.retire)(
            self.study, [items.find(self.study, label)]
        )
        item.retired = not item.retired

    @rule(which=st.sampled_from(["consent", "question", "random_order", "practice"]))
    def change_rules(self, which):
        study = self.study
        if which == "practice":
            practice.add(study, "Stir with a ___.", "spoon", 5, "")
            return
        change = {
            "consent": "" if study.consent else "May we keep your ratings?",
            "question": f"Does {{filler}} fit, version {study.rules_version}?",
            "random_order": not study.random_order,
        }
        manage.change(study, **{which: change[which]})
        earlier = self.model.rules[study.rules_version]
        self.model.rules[study.rules_version + 1] = earlier | {which: change[which]}

    def _note(self, number):
        return f"Like {pick(self.model.people, number)}, {PRIVATE}"

    @precondition(lambda self: self.model.people)
    @rule(number=PICK)
    def exclude_or_include(self, number):
        name, person = pick(self.model.people.items(), number)
        if person.excluded:
            raters.include(self.study, name)
        else:
            raters.exclude(self.study, name, self._note(number + 1), Category.NOT_ELIGIBLE)
        person.excluded = not person.excluded

    @precondition(lambda self: BY_OPEN_LINK in self.model.people)
    @rule()
    def drop_a_returned_submission(self):
        content = f"Participant id,Status\n{BY_OPEN_LINK},RETURNED\n".encode()
        prolific.drop_returned(self.study, content, "prolific.csv")
        self.model.people[BY_OPEN_LINK].excluded = True

    @precondition(lambda self: self.model.ratings)
    @rule(number=PICK)
    def leave_out_or_count_again(self, number):
        (name, meaning), rating = pick(self.model.ratings.items(), number)
        for label, item in self.model.items.items():
            for text in (text for text, one in item.fillers.items() if one == meaning):
                why = None if rating.left_out else Exclusion(Category.MISTAKE, self._note(number))
                items.leave_out(self.study, items.find(self.study, label), text, name, why)
                rating.left_out = not rating.left_out

    @precondition(lambda self: self.model.people)
    @rule(number=PICK)
    def erase(self, number):
        name = pick(self.model.people, number)
        gave = self.model.people[name].consented is not None or name == BY_OPEN_LINK
        gave |= any(rater == name for rater, _ in self.model.ratings)
        if gave:  # a name that nobody has used can be invited again
            raters.erase(self.study, name)
            self.model.erase(name)
            self.erased.add(name)
            for path in Path(engines.configured_url().database).parent.glob("*.db*"):
                self._has_no_erased_name(path.read_bytes())

    def _has_no_erased_name(self, content):
        assert not [name for name in self.erased if name.lower().encode() in content.lower()]

    @precondition(lambda self: self.model.ratings)
    @rule(pseudonyms=st.booleans())
    def export(self, pseudonyms):
        content = exports.export(self.study, ".csv", pseudonyms=pseudonyms)
        people = exports.export(self.study, ".csv", exports.Rows.RATERS, pseudonyms=pseudonyms)
        self._has_no_erased_name(content + people)
        if pseudonyms:
            secrets = (PRIVATE, *self.model.people)
            assert not [one for one in secrets if one.encode() in content + people]
        self.model.files.append(("export", content))

    @rule(number=PICK, value=VALUE, at_once=st.booleans())
    def collect_a_survey(self, number, value, at_once):
        label, item = pick(self.model.items.items(), number)
        name = f"Survey{next(NUMBERS)}x"
        rows = [f"{name},{label},{item.sentence},{text},{value},3" for text in item.fillers]
        content = "\n".join(["rater,item,sentence,filler,rating,seconds", *rows]).encode()
        self.model.files.append(("survey", content, name, list(item.fillers.values()), value))
        if at_once:
            self.import_an_earlier_file(-1)

    @precondition(lambda self: self.model.in_use())
    @rule()
    def upload_scores(self):
        values, rows = {}, ["item,sentence,filler,score"]
        for label, item in self.model.items.items():
            for text, meaning in item.fillers.items():
                values[meaning] = next(NUMBERS)
                rows.append(f"{label},{item.sentence},{text},{values[meaning]}")
        self.model.files.append(("scores", "\n".join(rows).encode(), values))
        self.import_an_earlier_file(-1)

    def _upload(self, content, values):
        """In place of the earlier scores, unless none is of a filler in use."""
        with suppress(InputError):
            scores.add(self.study, "mine", content, "scores.csv")
        if values.keys() & self.model.in_use():
            self.model.scores = values

    @rule(number=PICK)
    def import_an_earlier_file(self, number):
        """Only scores, and a survey that has not been imported yet, change anything."""
        kind, content, *survey = pick(self.model.files, number)
        if kind == "scores":
            self._upload(content, *survey)
            return
        if kind != "survey":
            self._add_items(content, pairs=kind == "pairs")
        if kind in ("export", "survey"):
            rating_files.add(self.study, content, "ratings.csv")
        if survey:
            self._imported(*survey)

    @precondition(lambda self: len(self.archives) < 2)
    @rule()
    def archive(self):
        content = exports.export(self.study, ".study")
        self._has_no_erased_name(gzip.decompress(content))
        self.archives.append((content, copy.deepcopy(self.model)))

    @precondition(lambda self: self.archives)
    @rule(number=PICK)
    def restore(self, number):
        content, model = pick(self.archives, number)
        manage.delete(self.study)
        archives.restore(STUDY, content)
        self.model, self.tabs, self.room = copy.deepcopy(model), {}, None
        for name in self.erased:
            self.model.erase(name)

    @invariant()
    def the_record_is_the_models(self):
        self.steps += 1
        if self.steps % 3:  # the check costs several steps, and a false record stays false
            return
        model, study = self.model, self.study
        counted, wordings = model.counted(), model.in_use()
        expected = {(name, *wordings[one], rating.value) for (name, one), rating in counted.items()}
        rows = [json.loads(line) for line in exports.export(study, ".jsonl").splitlines()]
        assert len(rows) == len(model.ratings)
        cells = ("rater", "sentence", "filler", "rating")
        assert {tuple(map(row.get, cells)) for row in rows if not row["excluded"]} == expected
        for row in rows:
            meaning = model.meanings[row["sentence"], row["filler"]]
            rating = model.ratings[row["rater"], meaning]
            origin = row.get("rating_origin", "rate page")
            assert (row["rating"], origin, row["blind"]) == astuple(rating)[:3]
            assert (row["time"] is None) == (origin == "import")
        loaded = data.load(study)
        uploaded = loaded.scores.query("model == 'mine'").merge(loaded.fillers)
        assert {
            (loaded.items[row.item_id].sentence, row.filler): row.raw
            for row in uploaded.itertuples()
        } == {wordings[one]: value for one, value in model.scores.items() if one in wordings}
        assert set(loaded.raters["rater"]) == set(model.people)
        assert len(loaded.items) == sum(not item.retired for item in model.items.values())
        assert manage.completion(study).ratings == len(counted)
        if counted:
            self._check_paragraph(
                methods.as_text(Report(replace(loaded, scores=loaded.scores[:0]))), counted
            )

    def _check_paragraph(self, text, counted):
        def stated(pattern):
            return sum(int(number) for number in re.findall(pattern, text))

        def stated_of(total, claim, some):
            """A claim is about all, unless it says how many."""
            return stated(some) or (total if claim in text else 0)

        model, names = self.model, {name for name, _ in counted}
        assert not [one for one in (PRIVATE, *self.erased, *model.people) if one in text]
        assert stated(r"analysed (\d+) rating") == len(counted)
        assert stated(r" by (\d+) rater") == len(names)
        on_page = {key: one for key, one in counted.items() if one.rules}
        origins = Counter(one.origin for one in counted.values())
        for origin, claim in ("import", "imported"), ("score page", "given beside"):
            assert stated_of(len(counted), claim, rf"(\d+) w\w+ {claim}") == origins[origin]
        assert stated(r"(\d+) may have followed") == sum(not one.blind for one in counted.values())
        assert ("Ratings were given" in text) == bool(on_page)

        asked = {one.rules["question"].replace("{filler}", "[filler]") for one in on_page.values()}
        assert set(re.findall(r"“(.*?\?)”", text)) == asked
        shuffled = stated_of(
            len(on_page), "random order", r"random order for each rater, for (\d+)"
        )
        assert shuffled == sum(bool(one.rules.get("random_order")) for one in on_page.values())
        people = {name for name, _ in on_page}
        late = {name for (name, _), one in on_page.items() if not one.consented}
        for claim, whom in (
            ("gave their consent before", people - late),
            ("began with", {name for name in people if model.people[name].practised}),
        ):
            assert stated_of(len(people), claim, rf"(\d+) of the \d+ raters {claim}") == len(whom)

        everybody = model.people.values()
        excluded = sum(one.excluded for one in everybody) + model.erased[True]
        assert stated(r"We excluded (\d+)") == excluded
        assert ("was excluded" in text) == (not excluded)
        assert stated(r"(\d+) participants? withdrew") == model.erased[False]
        declined = model.refusals + sum(one.consented is False for one in everybody)
        assert stated(r"(\d+) participants? declined") == declined
        in_use = [one for one in model.items.values() if not one.retired]
        corrected = stated(r"(?:typos in|fillers of|reworded) (\d+) item")
        assert corrected == sum(one.corrected_after_rating for one in in_use)


def test_the_record_stays_true_in_any_order(monkeypatch):
    monkeypatch.setattr(scoring_jobs, "start", lambda study: None)
    # Without shrinking, which would take minutes: a failure prints its steps all the same.
    quick = settings(
        max_examples=12,
        stateful_step_count=30,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(StudyLife, settings=quick)
