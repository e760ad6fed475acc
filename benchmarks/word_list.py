"""Make the two word lists in clozeplaus/text/.

    python benchmarks/word_list.py /usr/share/wordnet /usr/share/dict/{american,british}-english

words.txt.gz has the words that English writes in lower case, from SCOWL (Debian's wamerican and
wbritish). word_classes.txt.gz has what WordNet (wordnet-base) knows of them. The two lists below
are model-labelled, from the words that SCOWL has both with and without a capital.
"""

import gzip
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "clozeplaus" / "text"
# Their lower-case sense is too rare to be the one meant.
NAMES = """
afghan amazon anchorage android antarctic arctic august barney bible billy bobby bonnie brad
catholic chad christian coke congress democrat dick drake ford french god google harry holocaust
hogan intel japan jimmy john josh ken khan lee macintosh maria martian martin matt mecca mickey
mike morocco nelson newton noel oxford peter peters protestant randy republican rick roger roman
sally shanghai smith sonny soviet superman ted terry thanksgiving tom tony troy trump twitter
victor wales warren welsh yahoo zen
"""
# As often names as words.
EITHER = """
amber apple bill bob buffalo canon carol chile china chrome dawn dean dell earth excel explorer
frank grace heather holly jack jaguar java jay jeep jersey kindle march mark mars mason max may
mercury nick outlook pat phoenix polish python queens rob robin ruby safari sandy sue turkey
windows word zoom
"""


# By part of speech: the class of its base form, and those of its endings.
FORMS = {
    "noun": ("n", [("s", "", "p"), ("es", "", "p"), ("ies", "y", "p")]),
    "verb": ("v", [("s", "", "s"), ("es", "", "s"), ("ies", "y", "s")]),
    "adj": ("a", [(end, stem, "a") for end in ("er", "est") for stem in ("", "e")]),
    "adv": ("r", []),
}
FORMS["verb"][1].extend((end, stem, end[-1]) for end in ("ed", "ing") for stem in ("", "e"))
# A class is usual for a word from this share of its uses.
USUAL = 0.15
# WordNet's lexicographer files. Things are artefacts, the body, foods and substances.
FOOD, PERSON, THINGS = "13", "18", ("06", "08", "13", "27")
TOO_BROAD = {"artefact", "artifact", "entity", "instrumentality", "instrumentation", "whole"}


class WordNet:
    def __init__(self, folder: Path) -> None:
        def rows(name: str) -> list[list[str]]:
            lines = (folder / name).read_text().splitlines()
            return [line.split() for line in lines if not line.startswith(" ")]

        self.senses = {
            (row[0], part): row[-int(row[2]) :] for part in FORMS for row in rows(f"index.{part}")
        }
        self.irregular = {(row[0], part): row[1] for part in FORMS for row in rows(f"{part}.exc")}
        self.nouns = {row[0]: row for row in rows("data.noun")}
        self.uses: Counter[tuple[str, str]] = Counter()
        for key, _, count in rows("cntlist.rev"):
            word, sense = key.split("%")
            self.uses[word, [*FORMS, "adj"][int(sense[0]) - 1]] += int(count)

    def readings(self, word: str) -> Iterator[tuple[str, str, str]]:
        """Each class that the word may have, with its base form and part of speech."""
        for part, (base, endings) in FORMS.items():
            forms = [(base, word)] + [
                (letter, word.removesuffix(end) + stem)
                for end, stem, letter in endings
                if word.endswith(end) and not word.endswith("ss")
            ]
            if (lemma := self.irregular.get((word, part), word)) != word:
                verb = {"g": "g", "s": "s"}.get(word[-1], "d")
                forms.append(({"noun": "p", "verb": verb}.get(part, base), lemma))
            yield from ((one, lemma, part) for one, lemma in forms if (lemma, part) in self.senses)

    def broader(self, sense: str, levels: int) -> set[str]:
        """The last words of the sense's own names, and of those of the senses above it."""
        row = self.nouns[sense]
        names = {name.split("_")[-1] for name in row[4 : 4 + 2 * min(int(row[3], 16), 3) : 2]}
        above = [row[at + 1] for at, mark in enumerate(row[: row.index("|")]) if mark == "@"]
        return names.union(*(self.broader(one, levels - 1) for one in above if levels))

    def meanings(self, noun: str) -> list[str]:
        senses = self.senses[noun, "noun"]
        files = {sense: self.nouns[sense][1] for sense in senses}
        food = [sense for sense in senses if files[sense] == FOOD][:1]
        every = set().union(*(self.broader(sense, 20) for sense in senses[:3]))
        is_stuff = food or every & {"substance", "drug", "coating", "cleaner"}
        tags = {
            "#stuff": is_stuff and not self.broader(senses[0], 20) & {"container", "device"},
            "#medicine": every & {"medicament", "analgesic", "vitamin", "laxative"},
            "#person": files[senses[0]] == PERSON and not food and "instrumentality" not in every,
        }
        things = [sense for sense in senses[:2] if files[sense] in THINGS] + food
        names = set().union(*(self.broader(sense, 3) for sense in things)) - TOO_BROAD
        kept = sorted(name for name in names - {noun} if re.fullmatch("[a-z]+", name))
        return [*(tag for tag, applies in tags.items() if applies), *kept]

    def line(self, word: str) -> str:
        weights: dict[str, float] = {}
        nouns = {}
        for letter, lemma, part in self.readings(word):
            weight = self.uses[lemma, part] + len(self.senses[lemma, part]) / 2
            if weight > weights.get(letter, 0):
                weights[letter], nouns[letter] = weight, lemma
        classes = "".join(
            letter.upper() if weights[letter] >= USUAL * sum(weights.values()) else letter
            for letter in sorted(weights, key=lambda letter: -weights[letter])
        )
        if "p" in nouns:
            return f"{word} {classes} {nouns['p']}"
        return " ".join([word, classes, *([word, *self.meanings(word)] if "n" in nouns else [])])


def write(name: str, lines: Iterable[str]) -> None:
    (FOLDER / name).write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))


def write_classes(folder: Path, words: Iterable[str]) -> None:
    wordnet = WordNet(folder)
    write("word_classes.txt.gz", (wordnet.line(one) for one in words if any(wordnet.readings(one))))


def main(wordnet: str, *lists: str) -> None:
    listed = {word for path in lists for word in Path(path).read_text("utf-8").split()}
    common = sorted({one for one in listed if one.isalpha() and one.islower()} - set(NAMES.split()))
    either = set(EITHER.split())
    write("words.txt.gz", (word.capitalize() if word in either else word for word in common))
    write_classes(Path(wordnet), common)


if __name__ == "__main__":
    main(*sys.argv[1:])
