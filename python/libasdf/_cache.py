"""The cache of decompressed and downloaded data, which all files of the process share."""

from ._library import lib


def cache_limit() -> int:
    """The most bytes that it holds."""
    return int(lib.asdfx_cache_limit())


def set_cache_limit(size: int) -> None:
    """Changes that limit, and drops what is over it."""
    lib.asdfx_cache_limit_set(size)
