"""Writes a tree of Python values and arrays."""

from collections.abc import Mapping
from contextlib import closing
from typing import Any

from ._draft import Draft
from ._inputs import output_name
from ._library import StrPath, fail, interruptibly, lib
from ._pending import Pending
from ._source import Source


def write(path: StrPath, tree: Mapping[Any, Any], compression: str | None = "input") -> None:
    """Writes `tree` to `path`, all or nothing. What was read from a file stays as it was there.

    `compression` is "zlib", "bzp2", "lz4", "zstd" or None. By default an array keeps that of the
    one that it was read from or replaces, and a new one has none.
    """
    save(path, getattr(tree, "_whole_tree", tree), compression)


def save(path: StrPath, tree: Any, compression: str | None, source: Source | None = None) -> None:
    filename = output_name(path)
    with closing(Draft(path, tree, compression, source)) as draft:
        if draft.flat.pending:
            _save_with_pending(draft)
        elif interruptibly(lib.asdf_write_to_file, draft.pointer, filename):
            fail(path)


def _save_with_pending(draft: Draft) -> None:
    arrays = list(draft.flat.pending.values())
    if any(isinstance(array, Pending) for array in arrays):
        raise TypeError("a Pending array has no elements; give them to a libasdf.Writer")
    from ._dask import store

    store(draft, arrays)
