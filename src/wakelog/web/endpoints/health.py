import asyncio
import logging

from litestar import get
from litestar.params import FromQuery

from wakelog.access import companies
from wakelog.model.problems import Unavailable
from wakelog.storage.reader import INSTALL
from wakelog.storage.store import Store
from wakelog.web.visit import Visit

_PATIENCE_SECONDS = 5

logger = logging.getLogger(__name__)


@get("/healthz", public=True)
async def health(request: Visit, ready: FromQuery[bool] = False) -> dict[str, str]:
    """Whether the process is alive or, with `ready`, whether it can read and write."""
    if ready and not await _is_ready(request.store):
        # The cause stays in the server's log, because this route needs no credential.
        raise Unavailable("This node cannot serve requests now.")
    return {"status": "ok"}


async def _is_ready(store: Store) -> bool:
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            await store.read(INSTALL, companies.any_exist)
            await store.write(INSTALL, companies.any_exist)
    except (Unavailable, TimeoutError) as error:
        logger.warning("Not ready: %s", str(error) or f"no answer in {_PATIENCE_SECONDS} seconds")
        return False
    return not store.signals.closing


routes = [health]
