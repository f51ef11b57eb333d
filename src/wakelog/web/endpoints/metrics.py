import hmac

from litestar import Response, get

from wakelog.access.credentials import Credentials
from wakelog.access.secrets import hashed
from wakelog.web.admission import bearer
from wakelog.web.visit import Visit

_TEXT_FORMAT = "text/plain; version=0.0.4"


# Public to `admission` only, which knows no credential but a company's.
@get("/metrics", public=True)
async def scrape(request: Visit) -> Response[bytes]:
    store, credential = request.store, bearer(request.headers.get("authorization", ""))
    token = store.settings.metrics_token
    is_operator = token and hmac.compare_digest(hashed(credential.secret), hashed(token))
    caller = None if is_operator else await store.part(Credentials).identify(credential)

    from wakelog.operations import metrics

    text = await (metrics.for_member(store, caller) if caller else metrics.for_operator(store))
    return Response(text, media_type=_TEXT_FORMAT, headers={"Cache-Control": "no-store"})


routes = [scrape]
