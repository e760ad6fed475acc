# FORWARD: use Middleware(GZipMiddleware, minimum_size=1000, compresslevel=1)
from functools import partial

from starlette.middleware.gzip import GZipMiddleware

CompressStaticFiles = partial(GZipMiddleware, minimum_size=1000, compresslevel=1)
