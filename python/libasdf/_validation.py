"""Holds a file to schemas."""

import os
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from ._library import CData, StrPath, c_string, fail, ffi, lib
from ._source import Source


class Problem(NamedTuple):
    """What is wrong with the node at `path`. `line` is None unless the node came from a file."""

    path: str
    line: int | None
    schema: str
    message: str

    def __str__(self) -> str:
        place = f"line {self.line}: {self.path}" if self.line else self.path
        return f"{place}: {self.message}" + (f" [{self.schema}]" if self.schema else "")


class Problems(list[Problem]):
    """Empty for a valid file. `unchecked` counts the nodes of each tag that has no schema."""

    unchecked: dict[str, int]


@lru_cache(8)
def _schemas(given: tuple[str, ...], listed: str | None) -> CData:
    """`listed` is ASDF_SCHEMA_PATH, which the library reads itself."""
    from .schemas import folders

    usual = [folder for folder in (listed or "").split(os.pathsep) if os.path.isdir(folder)]
    texts = [ffi.new("char[]", c_string(os.fsencode(it))) for it in (*given, *usual, *folders())]
    return ffi.gc(lib.asdfx_schemas_open(texts, len(texts)) or fail(None), lib.asdfx_schemas_close)


def _entries(get: Any, report: CData) -> list[CData]:
    count = ffi.new("size_t *")
    first = get(report, count)
    return [first[index] for index in range(count[0])]


def _text(pointer: CData) -> str:
    return str(ffi.string(pointer).decode())


def validate(
    source: Source, schema: StrPath | None, folders: Iterable[StrPath] | StrPath, strict: bool
) -> Problems:
    if isinstance(folders, str | bytes | os.PathLike):
        folders = [folders]
    given = tuple(os.path.abspath(os.fsdecode(folder)) for folder in folders)
    schemas = _schemas(given, os.environ.get("ASDF_SCHEMA_PATH"))
    custom = ffi.NULL if schema is None else c_string(os.fsencode(schema))
    report = lib.asdfx_validate(source.pointer, schemas, custom, strict) or fail(source.path)
    try:
        problems = Problems(
            Problem(_text(it.path), it.line or None, _text(it.schema), _text(it.message))
            for it in _entries(lib.asdfx_report_problems, report)
        )
        tags = _entries(lib.asdfx_report_unchecked, report)
        problems.unchecked = {_text(it.schema): it.count for it in tags}
        return problems
    finally:
        lib.asdfx_report_free(report)
