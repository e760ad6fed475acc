"""Scoring a job's parts on the workers of a Dask scheduler. Dask is imported only when used."""

from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from typing import Any

from clozeplaus import scoring
from clozeplaus.batches.parts import Part
from clozeplaus.errors import ClozeplausError, InputError, ModelError
from clozeplaus.results import Result

CONNECT_SECONDS = 10
_POLL_SECONDS = 3
_KEPT = "The finished parts are kept: run this again to go on."


def score(
    parts: Mapping[int, Part], address: str, warn: Callable[[str], None]
) -> Generator[tuple[int, list[Result]]]:
    """Each part's results as they come. Dask gives a dead worker's parts to the others.

    A worker keeps its models in memory from one part to the next, like any other process.
    """
    try:
        import distributed
    except ImportError as error:
        raise InputError(
            "Scoring on a scheduler needs Dask. Run `pip install 'clozeplaus[cluster]'`."
        ) from error
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, and give "
            "the address that it prints, such as tcp://127.0.0.1:8786."
        ) from error
    with client:
        futures = client.map(Part.score, list(parts.values()), pure=False)
        indexes = dict(zip(futures, parts, strict=True))
        finished: SimpleQueue[Any] = SimpleQueue()
        for future in futures:
            future.add_done_callback(finished.put)
        for _ in futures:
            with _explained():
                future = _next(finished, client, address, warn)
                results = future.result()
            yield indexes[future], _checked(parts[indexes[future]], results)


def _next(
    finished: SimpleQueue[Any], client: Any, address: str, warn: Callable[[str], None]
) -> Any:
    warned = False
    while True:
        try:
            return finished.get(timeout=_POLL_SECONDS)
        except Empty:
            if client.status != "running":
                raise CancelledError from None
            workers = client.scheduler_info(n_workers=-1).get("workers", {}).values()
            if not warned and all(one["status"] == "paused" for one in workers):
                cause = (
                    "Every worker has paused at its memory limit" if workers else "There is none"
                )
                warn(
                    f"Waiting for a worker. {cause}. Start one with "
                    f"`dask worker {address} --nthreads 1 --memory-limit 0`."
                )
                warned = True


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ClozeplausError as error:
        raise ModelError(f"On a worker: {error}") from error
    except CancelledError as error:
        raise ModelError(f"The scheduler has gone, or has cancelled the job. {_KEPT}") from error
    except Exception as error:  # whatever a worker raised, or Dask's word that a part kills workers
        raise ModelError(
            f"The cluster failed with {type(error).__name__}: {error}. The scheduler and each "
            f"worker need this version of clozeplaus, and memory for the models. {_KEPT}"
        ) from error


def _checked(part: Part, results: list[Result]) -> list[Result]:
    """A model with no head is left out: its version is unknown here unless it is downloaded."""
    for name, version in scoring.versions(part.models).items():
        theirs = results[0].versions.get(name, version)
        if name in part.models and scoring.has_head(name) and theirs != version:
            raise ModelError(
                f"A worker has another version of {name} ({theirs}, here {version}). Give every "
                "machine the same clozeplaus, and the same `models` folder in its data folder."
            )
    return results
