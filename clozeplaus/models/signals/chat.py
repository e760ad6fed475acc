"""A chat model as a rater, at any endpoint that speaks OpenAI's chat completions."""

import hashlib
import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import httpx
import numpy as np

from clozeplaus import network, settings
from clozeplaus.errors import ModelError
from clozeplaus.items import BLANK, Item
from clozeplaus.models.contract import Reading, Source, Status
from clozeplaus.models.signals.cache import DiskCache
from clozeplaus.rating_scale import RatingScale, default_guidelines
from clozeplaus.results import RatingTask

_TIMEOUT = httpx.Timeout(120, connect=10)
# Tried in turn. A reasoning model needs more tokens, and some also refuse a temperature.
_OPTIONS: tuple[dict[str, int], ...] = (
    {"temperature": 0, "max_tokens": 64},
    {"temperature": 0},
    {},
)
_NUMBER = r"-?\d+(?:\.\d+)?"
# Alone on its line, or before its label or reason. “1.” may begin a list of thoughts.
_OPENING_RATING = re.compile(rf"\W*{_NUMBER}\**\s*(?:[\n:(]|[-–—] )")
# Local servers take any placeholder for a key, and a short one may be part of a rating.
_SHORTEST_KEY = 8


class ChatRating(Source):
    """Each finished answer is cached at once, under the endpoint, model and whole prompt."""

    batch_size = 1

    def status(self) -> Status:
        if re.match(r"https?://\S+$", settings.current().chat_url):
            return Status()
        problem = (
            "It sends the text to a server. To allow that, set CLOZEPLAUS_CHAT_URL to an "
            "OpenAI-compatible address, such as http://127.0.0.1:8000/v1."
        )
        return Status(False, problem=problem)

    def obtain(self) -> None:
        if problem := self.status().problem:
            raise ModelError(problem)

    def revision(self) -> str:
        """The model's name and what it is asked; an endpoint does not say when its weights change.

        Not the address, or stored ratings would seem out of date wherever the setting is absent.
        """
        sample = prompt(self._task, Item(BLANK, ()), "")
        return hashlib.sha256(json.dumps([self.label, sample]).encode()).hexdigest()[:40]

    def read(self, items: Sequence[Item]) -> list[Reading]:
        with DiskCache(json.dumps(["finished chat", _url(), self.label])) as cache:
            return [self._reading(item, cache) for item in items]

    @property
    def label(self) -> str:
        return self.signal.source

    @property
    def is_remote(self) -> bool:
        return True

    @property
    def _task(self) -> RatingTask:
        return self.signal.task or RatingTask()

    def _reading(self, item: Item, cache: DiskCache) -> Reading:
        ratings, notes = [], []
        for filler in item.fillers:
            text = prompt(self._task, item, filler)
            try:
                if hit := cache.get(text):
                    answer = str(hit["answer"])
                else:
                    answer = _ask(self.label, text)
                    cache.put({text: {"answer": np.array(answer)}})
                if (rating := read_rating(answer, self._task.low, self._task.high)) is None:
                    raise _NoRatingError("gave no readable rating for")
            except _NoRatingError as why:
                rating = math.nan
                notes.append(f"chat:{self.label} {why} “{filler}”.")
            ratings.append(rating)
        return Reading({"chat": np.array(ratings)}, notes=tuple(notes))


class _NoRatingError(Exception):
    """For one filler. The message stands between the model's name and the filler."""


def prompt(task: RatingTask, item: Item, filler: str) -> str:
    """One message, since some chat templates have no system role. Raters also see one filler."""
    scale = RatingScale(task.low, task.high)
    labels = task.labels or tuple(zip(scale.points, scale.point_labels, strict=True))
    # In one line: a small model copies a list of labels in place of answering.
    named = ", ".join(f"{value} is “{label}”" for value, label in labels if label)
    request = f"Answer with one number from {task.low} to {task.high}" + (named and f" ({named})")
    parts = {
        "Title": item.title,
        "Section": item.section,
        "Text before": item.previous,
        "Sentence": item.filled(f"**{filler}**"),
        "Text after": item.following,
    }
    paragraphs = [
        task.guidelines or default_guidelines(scale),
        "\n".join(f"{name}: {text}" for name, text in parts.items() if text),
        f"{task.question.replace('{filler}', filler)} {request} and nothing else.",
    ]
    return "\n\n".join(filter(None, paragraphs))


def read_rating(answer: str, low: int, high: int) -> float | None:
    """The rating that the answer states. None if it states none, several or one off the scale."""
    text = _after_thinking(answer).replace("*", "").strip()
    text = re.sub(rf"\b{low}\s*(?:-|–|to|and)\s*{high}\b", "", text)
    text = re.sub(rf"\s*(?:/|out of)\s*{high}\b", "", text)
    # A number that is boxed, stands alone or before its label, or is called the rating.
    # Any other may be quoted text.
    stated = re.findall(rf"\\boxed{{\s*({_NUMBER})\s*}}", text)
    if not stated and re.match(rf"\W*?{_NUMBER}", text.partition("\n")[0]):
        label = r" +(?:[A-Z][a-z]*(?: [A-Za-z]+){0,3}|[a-z ]*plausible|neutral)\.?$"
        alone = rf"^\W*?({_NUMBER})(?:{label}|[\"”'`$]*\s*(?:[.,]?$|[=:(]|[-–—.,]\s+[^\d\s]))"
        stated = re.findall(alone, text, re.MULTILINE)
    elif not stated:
        stated = re.findall(
            rf"\b(?:rating|rate|score|answer|give|say)\b[^\d\n.]{{0,30}}?({_NUMBER})"
            r"(?!\.?\d|\s*(?:-|–|/|or|to|out of)\s*\d| (?!because|as|since|for|on)[a-z])",
            text,
            re.IGNORECASE,
        )
    values = set(map(float, stated))
    return next((one for one in values if low <= one <= high), None) if len(values) == 1 else None


def _after_thinking(answer: str) -> str:
    """Some chat templates write the opening tag themselves, so a reply may lack it."""
    return answer.rpartition("</think>")[2].partition("<think>")[0].strip()


def _url() -> str:
    """A bare host gets `/v1`, where most servers answer."""
    url, mark, query = settings.current().chat_url.partition("?")
    url = url.rstrip("/").removesuffix("/chat/completions")
    return f"{url}{'/v1' if url.count('/') == 2 else ''}/chat/completions{mark}{query}"


def _ask(model: str, text: str) -> str:
    key = settings.current().chat_key
    if not (key.isascii() and key.isprintable()):
        raise ModelError("CLOZEPLAUS_CHAT_KEY holds a character that no key has. Copy it again.")
    body = {"model": model, "messages": [{"role": "user", "content": text}], "stream": False}
    for options in _OPTIONS:
        response = network.send(
            "POST",
            _url(),
            is_temporary=lambda response: _Reply.of(response).fault is _Fault.BUSY,
            json=body | options,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=_TIMEOUT,
        )
        reply = _Reply.of(response)
        if reply.fault is None:
            # The answer goes into the cache, where the key must not, even if a server repeats it.
            return reply.text.replace(key, "[key]") if len(key) >= _SHORTEST_KEY else reply.text
        if reply.fault is not _Fault.REQUEST and not (
            reply.fault is _Fault.CUT and "max_tokens" in options
        ):
            break
    raise reply.error(model)


class _Fault(Enum):
    CUT = auto()
    FILTERED = auto()
    BUSY = auto()
    KEY = auto()
    CREDIT = auto()
    REQUEST = auto()
    ADDRESS = auto()
    NOT_CHAT = auto()


@dataclass(frozen=True)
class _Reply:
    status: int
    fault: _Fault | None
    text: str = ""

    @classmethod
    def of(cls, response: httpx.Response) -> "_Reply":
        if response.status_code != 200:
            return cls._refused(response.status_code, response.text)
        try:
            body = response.json()
            choice: dict[str, Any] = {} if body.get("error") else body["choices"][0]
            end = choice.get("finish_reason")
            if (error := body.get("error") or choice.get("error")) or end == "error":
                # OpenRouter has sent 200 by the time that its provider fails.
                code = error.get("code") if isinstance(error, dict) else None
                return cls._refused(code if isinstance(code, int) else 502, json.dumps(error))
            if end == "content_filter":
                return cls(200, _Fault.FILTERED)
            text = choice["message"].get("content") or ""
            if not isinstance(text, str):
                text = "".join(part["text"] for part in text if part.get("type") == "text")
        except (ValueError, LookupError, TypeError, AttributeError):
            return cls(200, _Fault.NOT_CHAT)
        # A cut reply may be in mid-thought, unless it opens with its rating.
        if end == "length" and not _OPENING_RATING.match(_after_thinking(text)):
            return cls(200, _Fault.CUT)
        return cls(200, _Fault.CUT if "<think>" in text.rpartition("</think>")[2] else None, text)

    @classmethod
    def _refused(cls, status: int, said: str) -> "_Reply":
        if status in (400, 403) and re.search("content_filter|requires moderation|flagged", said):
            return cls(status, _Fault.FILTERED)
        if status == 402 or "insufficient_quota" in said:
            return cls(status, _Fault.CREDIT)
        # Gemini answers a bad key with 400.
        if status in (401, 403) or (status == 400 and re.search("(?i)api[ _]key", said)):
            return cls(status, _Fault.KEY)
        if network.is_temporary_status(status):
            return cls(status, _Fault.BUSY)
        return cls(status, _Fault.REQUEST if status in (400, 422) else _Fault.ADDRESS)

    def error(self, model: str) -> Exception:
        """Without the server's own words, which may repeat the key."""
        answered = f"answered {self.status}."
        match self.fault:
            case _Fault.CUT:
                return _NoRatingError("ran out of tokens before it rated")
            case _Fault.FILTERED:
                return _NoRatingError("was stopped by its provider’s content filter at")
            case _Fault.NOT_CHAT:
                said = "did not answer with a chat completion. Check CLOZEPLAUS_CHAT_URL."
            case _Fault.BUSY:
                said = f"{answered} Try again later: earlier answers are kept."
            case _Fault.KEY:
                said = f"{answered} Check CLOZEPLAUS_CHAT_KEY."
            case _Fault.CREDIT:
                said = f"{answered} The account has no credit left. Earlier answers are kept."
            case _:
                said = f"{answered} Check CLOZEPLAUS_CHAT_URL, and that it serves “{model}”."
        return ModelError(f"{network.shown(_url())} {said}")
