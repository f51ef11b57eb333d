from litestar.datastructures import CacheControlHeader
from litestar.static_files import create_static_files_router

from wakelog.web.rendering import STATIC, static_root

_FOR_GOOD = CacheControlHeader(max_age=365 * 86_400, public=True, immutable=True)

routes = [create_static_files_router(static_root(), [STATIC], cache_control=_FOR_GOOD, opt={"public": True})]
