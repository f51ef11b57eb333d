from litestar import get


@get("/healthz", public=True)
async def health() -> dict[str, str]:
    return {"status": "ok"}


routes = [health]
