"""Query parameters that several routes take."""

from typing import Annotated

from litestar.params import QueryParameter

from wakelog.model import limits

Query = Annotated[str, QueryParameter(description="A query in the search language.")]
Zone = Annotated[
    str | None, QueryParameter(description="The time zone that dates are read in. Default: UTC.")
]
Limit = Annotated[int, QueryParameter(ge=1, le=limits.PAGE_MOST)]
Wait = Annotated[float, QueryParameter(ge=0, le=limits.POLL_SECONDS, description="Seconds to wait for news.")]
Cursor = Annotated[str | None, QueryParameter(description="The `next` of the page before.")]
