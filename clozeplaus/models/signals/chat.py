"""A chat model as a rater, at any endpoint that speaks OpenAI's chat completions."""

import hashlib
import json
import math
import re
from collections.abc import Sequence

import httpx
import numpy as np

from clozeplaus import settings
from clozeplaus.errors import ModelError
from clozeplaus.items import BLANK, Item
from clozeplaus.models.contract import Reading, Source, Status
from clozeplaus.models.signals import retrying
from clozeplaus.models.signals.cache import DiskCache
from clozeplaus.models.signals.chat_prompt import prompt, read_rating, without_thinking
from clozeplaus.results import RatingTask

_TIMEOUT = httpx.Timeout(120, connect=10)
# Tried in turn. A reasoning model refuses the first, or spends its few tokens on thinking.
_OPTIONS: tuple[dict[str, int], ...] = ({"temperature": 0, "max_tokens": 64}, {})
# Local servers take any placeholder for a key, and a short one may be part of a rating.
_SHORTEST_KEY = 8


class ChatRating(Source):
    """Each answer is cached as it arrives, under the endpoint, the model and the whole prompt."""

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
        with DiskCache(json.dumps(["chat", _url(), self.label])) as cache:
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
            if hit := cache.get(text):
                answer = str(hit["answer"])
            else:
                answer = _ask(self.label, text)
                cache.put({text: {"answer": np.array(answer)}})
            rating = read_rating(answer, self._task.low, self._task.high)
            ratings.append(math.nan if rating is None else rating)
            if rating is None:
                notes.append(f"chat:{self.label} gave no readable rating for “{filler}”.")
        return Reading({"chat": np.array(ratings)}, notes=tuple(notes))


def _url() -> str:
    """A bare host gets `/v1`, where most servers answer."""
    url, mark, query = settings.current().chat_url.partition("?")
    url = url.rstrip("/").removesuffix("/chat/completions")
    return f"{url}{'/v1' if url.count('/') == 2 else ''}/chat/completions{mark}{query}"


def _ask(model: str, text: str) -> str:
    key = settings.current().chat_key
    if not (key.isascii() and key.isprintable()):
        raise ModelError("CLOZEPLAUS_CHAT_KEY holds a character that no key has. Copy it again.")
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    for options in _OPTIONS:
        body = {"model": model, "messages": [{"role": "user", "content": text}], "stream": False}
        response = retrying.send(
            "POST", _url(), json=body | options, headers=headers, timeout=_TIMEOUT
        )
        if response.status_code == 400 and options:
            continue
        answer, was_cut = _completion(response, model)
        if not was_cut or without_thinking(answer):
            break
    # The answer goes into the cache, where the key must not, even if a server repeats it.
    return answer.replace(key, "[key]") if len(key) >= _SHORTEST_KEY else answer


def _completion(response: httpx.Response, model: str) -> tuple[str, bool]:
    """The answer's text, and whether it ran out of tokens."""
    if response.status_code != 200:
        raise ModelError(_refusal(response, model))
    try:
        choice = response.json()["choices"][0]
        content = choice["message"].get("content")
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ModelError(
            f"{retrying.shown(_url())} did not answer with a chat completion. "
            "Check CLOZEPLAUS_CHAT_URL."
        ) from error
    return content if isinstance(content, str) else "", choice.get("finish_reason") == "length"


def _refusal(response: httpx.Response, model: str) -> str:
    """Without the server's own words, which may repeat the key."""
    if response.status_code in (401, 403):
        remedy = "Check CLOZEPLAUS_CHAT_KEY."
    elif retrying.is_temporary(response):
        remedy = "Try again later: earlier answers are kept."
    else:
        remedy = f"Check CLOZEPLAUS_CHAT_URL, and that the endpoint serves “{model}”."
    return f"{retrying.shown(_url())} answered {response.status_code}. {remedy}"
