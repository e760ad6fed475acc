"""The steps of an article in plain text or Markdown, each with what is read around it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import pairwise

from markdown_it import MarkdownIt

from clozeplaus.text.blanks import BLANK_SPELLINGS
from clozeplaus.text.sentences import STEP_MARKER, sentence_spans
from clozeplaus.text.words import look_up, looks_english

LINE_END = re.compile(r"\r\n|\r|\n")

_FRONT_MATTER = re.compile(r"\ufeff?(---|\+\+\+)[ \t]*\r?\n\w+ ?[:=].*?\n\1[ \t]*(?=\r?\n|$)", re.S)
_FRONT_TITLE = re.compile(r"^title ?[:=] *[\"']?(.*?)[\"']?\s*$", re.M)
# Code is kept as it stands. All else that matches is markup, which a reader does not see.
_MARKUP = re.compile(
    r"(?P<code>`[^`]+`)|\ufeff|^[ \t]*(?:>[ \t]*|#+[ \t]+)+|!\[[^\]]*\]\([^)]*\)|<!--(?s:.*?)-->"
    r"|\[(?=[^\[\]]*\][(\[])|\]\([^)]*\)|\]\[[^\]]*\]|</?[a-z][a-z0-9]*(?: [^<>]*=[^<>]*)?/?>"
    r"|(?<![\w*])[*_]{1,3}(?=\S)|(?<=\S)[*_]{1,3}(?![\w*])|^[=-]{3,}\s*$",
    re.M,
)
_IGNORE = re.compile(r"<!--\s*clozeplaus:? ignore\s*-->")
_HEADING_START = re.compile(r"(?i:how to|part \w+|method \w+)\b")
_LONGEST_HEADING, _LONGEST_STEP = 80, 500
# How much of its neighbours is read with a step, in characters. The time taken grows with it.
_BEFORE, _AFTER = 200, 100


class Kind(StrEnum):
    """What can be unclear in a step."""

    OBJECT = "missing-object"
    NOUN = "missing-noun"
    PRONOUN = "unclear-pronoun"
    AMOUNT = "amount"
    TIME = "time"
    TEMPERATURE = "temperature"


@dataclass(frozen=True)
class Step:
    """`text` is without its number and markup; `offsets` has each character's place in the article.

    `article` is the text of all the steps. A comment in the step can ask that it be ignored.
    """

    text: str
    offsets: tuple[int, ...] = field(repr=False)
    title: str = ""
    section: str = ""
    previous: str = ""
    following: str = ""
    article: str = field(default="", repr=False)
    is_ignored: bool = False

    @property
    def context(self) -> dict[str, str]:
        return {name: getattr(self, name) for name in ("title", "section", "previous", "following")}

    def span(self, start: int = 0, end: int | None = None) -> tuple[int, int]:
        """Where a stretch of the text, or all of it, is in the article."""
        end = len(self.text) if end is None else end
        if start < end:
            return self.offsets[start], self.offsets[end - 1] + 1
        follows_word = start and not self.text[start - 1].isspace()
        gap = self.offsets[start - 1] + 1 if follows_word else self.offsets[start]
        return gap, gap


def steps(
    text: str, *, title: str = "", section: str = "", previous: str = "", following: str = ""
) -> list[Step]:
    """The article's own title counts if none is given. `previous` stands before the first step."""
    if front := _FRONT_MATTER.match(text):
        title = title or "".join(_FRONT_TITLE.findall(front[0])[:1])
        text = re.sub(r"[^\r\n]", " ", front[0]) + text[front.end() :]
    found: list[Step] = []
    blocks = [(kind, one) for kind, *span in _blocks(text) if (one := _seen(text, *span)).text]
    for at, (kind, block) in enumerate(blocks):
        is_last = at == len(blocks) - 1
        if kind != "heading" and (kind == "item" or is_last or not _is_heading(block.text)):
            found.append(replace(block, title=title, section=section))
        elif at == 0 and not (title and text[: block.offsets[0]].count("#") > 1):
            title = title or block.text
        else:
            section = block.text
    texts = [previous, *(step.text for step in found), following]
    article = "\n".join(texts).strip()
    return [
        replace(
            step,
            previous=_nearest(" ".join(texts[max(at - 3, 0) : at]), -_BEFORE),
            following=_nearest(texts[at + 1], _AFTER),
            article=article,
        )
        for at, step in enumerate(found, 1)
    ]


def line_and_column(text: str, offset: int) -> tuple[int, int]:
    """Both count from 1."""
    lines = LINE_END.split(text[:offset])
    return len(lines), len(lines[-1]) + 1


def _blocks(text: str) -> Iterator[tuple[str, int, int]]:
    """Each heading, list item's paragraph and other prose, with its span. Code is passed over."""
    starts = [0, *(one.end() for one in LINE_END.finditer(text)), len(text)]
    for token in MarkdownIt().enable("table").parse(text.replace("\ufeff", " ")):
        if token.type not in ("heading_open", "paragraph_open", "code_block") or not token.map:
            continue
        start, end = (starts[line] for line in token.map)
        if token.type == "heading_open":
            yield "heading", start, end
        elif token.type != "code_block" or _is_prose(token.content):
            cuts = _cuts(text[start:end], is_nested=token.level > 0)
            for first, last in pairwise([start, *(start + at for at in cuts), end]):
                yield "item" if STEP_MARKER.match(text, first) else "text", first, last


def _cuts(block: str, *, is_nested: bool) -> Iterator[int]:
    """Where a new step starts: at a marker, on a new line outside a list, or after a long one."""
    last = 0
    for (_, ending), (opening, _) in pairwise(sentence_spans(block)):
        opens_line = LINE_END.search(block, ending, opening) and not is_nested
        if opens_line or STEP_MARKER.match(block, opening) or opening - last > _LONGEST_STEP:
            yield (last := opening)


def _is_prose(indented: str) -> bool:
    """Markdown takes indented lines for code, but plain text is indented too."""
    return bool(re.search(r"[A-Z][a-z]+ \w.*[.!?]\s*$", indented, re.M)) and looks_english(indented)


def _seen(text: str, start: int, end: int) -> Step:
    """What a reader sees of this stretch. A blank to write in is read as a word."""
    block = BLANK_SPELLINGS.sub(lambda blank: "x" * len(blank[0]), text[start:end])
    markup = (one for one in _MARKUP.finditer(block) if not one["code"])
    hidden = {at for one in markup for at in range(*one.span())}
    kept = [at for at in range(len(block)) if at not in hidden]
    seen = "".join(block[at] for at in kept)
    marker = STEP_MARKER.match(seen)
    first, last = marker.end() if marker else len(seen) - len(seen.lstrip()), len(seen.rstrip())
    offsets = tuple(start + at for at in kept[first:last])
    return Step(seen[first:last], offsets, is_ignored=bool(_IGNORE.search(block)))


def _is_heading(line: str) -> bool:
    """In plain text: a short line with no full stop, unless it gives an order."""
    if len(line) > _LONGEST_HEADING or line.rstrip("\"”')").endswith((".", "!", "?")):
        return False
    words = line.split()
    in_title_case = len(words) > 2 and all(word[0].isupper() for word in words if len(word) > 3)
    is_order = look_up(words[0]).is_usually("v") and not in_title_case
    return bool(_HEADING_START.match(line)) or not (is_order or "," in line)


def _nearest(text: str, reach: int) -> str:
    """The whole sentences within `reach` of the start, or of the end if it is negative."""
    spans = sentence_spans(text)
    if reach < 0:
        first = min((at for at, _ in spans if at >= len(text) + reach), default=None)
        return text[first if first is not None else spans[-1][0] if spans else 0 :].strip()
    return text[: max((end for _, end in spans if end <= reach), default=reach)].strip()
