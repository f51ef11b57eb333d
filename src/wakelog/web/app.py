"""Gathers the `routes` of every module in `api/`, `pages/` and `endpoints/` into the application."""

import importlib
import pkgutil
from functools import cache
from typing import Any

from litestar import Litestar, Router
from litestar.datastructures import CacheControlHeader, State

from wakelog.storage.store import Store
from wakelog.web.admission import API, admission
from wakelog.web.refusals import refuse
from wakelog.web.visit import Visit

LARGEST_BODY = 1024 * 1024
"""For all but the routes that take events, which read their own."""


@cache
def routes_in(package: str) -> list[Any]:
    parent = importlib.import_module(f"wakelog.web.{package}")
    names = (f"{parent.__name__}.{module.name}" for module in pkgutil.iter_modules(parent.__path__))
    return [route for name in names for route in getattr(importlib.import_module(name), "routes", [])]


def api_router() -> Router:
    return Router(API, route_handlers=routes_in("api"), cache_control=CacheControlHeader(no_store=True))


class _App(Litestar):
    @staticmethod
    def _get_default_plugins(plugins: list[Any]) -> list[Any]:
        # It would load Pydantic, which only MCP needs, at every start.
        return plugins


def create_app(store: Store) -> Litestar:
    return _App(
        [api_router(), *routes_in("pages"), *routes_in("endpoints")],
        middleware=[admission],
        exception_handlers={Exception: refuse},
        request_class=Visit,
        request_max_body_size=LARGEST_BODY,
        state=State({"store": store}, deep_copy=False),
        openapi_config=None,
        logging_config=None,
    )
