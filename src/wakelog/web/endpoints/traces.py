"""OTLP/HTTP, at the address that every exporter adds to its endpoint."""

from litestar import Response, post
from litestar.exceptions import HTTPException

from wakelog.web import refusals
from wakelog.web.bodies import read_body
from wakelog.web.visit import Visit


@post("/v1/traces", status_code=200)
async def export_traces(request: Visit) -> Response[bytes]:
    from wakelog.intake.otlp import receiver, wire

    media_type = request.content_type[0]
    if media_type not in (wire.PROTOBUF, wire.JSON):
        raise HTTPException(f"Content-Type must be {wire.PROTOBUF} or {wire.JSON}.", status_code=415)
    try:
        body = await read_body(request.headers, request.receive)
        reply = await receiver.receive(request.store, request.caller, body, media_type)
    except Exception as error:
        if media_type == wire.JSON:
            raise
        problem = refusals.as_problem(error)
        return Response(
            wire.refusal(problem.detail),
            media_type=media_type,
            status_code=problem.status,
            headers=refusals.headers_for(problem),
        )
    return Response(reply, media_type=media_type)


routes = [export_traces]
