"""The HTTP routes that the app serves beside its pages. Each checks access for itself."""

from collections.abc import Iterable

from starlette.routing import Route

from clozeplaus.ui import api, downloads
from clozeplaus.ui.rate import route as rate


def every() -> list[Route]:
    return _under_any_base_path([rate.ROUTE, downloads.ROUTE, *api.routes()])


def _under_any_base_path(routes: Iterable[Route]) -> list[Route]:
    """Streamlit leaves `server.baseUrlPath` off added routes, and may not have read it yet."""
    return [
        Route(prefix + route.path, route.endpoint, methods=route.methods)
        for route in routes
        for prefix in ("", "/{base_path:path}")
    ]
