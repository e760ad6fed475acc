"""The HTTP routes that the app serves beside its pages. Each checks access for itself."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

from starlette.routing import Route

from clozeplaus.ui import api, downloads, server
from clozeplaus.ui.rate import route as rate
from clozeplaus.ui.room import guests, listener, projector


def every() -> list[Route]:
    rooms = [*guests.routes(), *projector.routes()]
    return _under_any_base_path([rate.ROUTE, downloads.ROUTE, *api.routes(), *rooms])


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    async with server.lifespan(app), listener.kept_running():
        yield


def _under_any_base_path(routes: Iterable[Route]) -> list[Route]:
    """Streamlit leaves `server.baseUrlPath` off added routes, and may not have read it yet."""
    return [
        Route(prefix + route.path, route.endpoint, methods=route.methods)
        for route in routes
        for prefix in ("", "/{base_path:path}")
    ]
