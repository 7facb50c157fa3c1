"""Stamps at sky positions."""

import operator
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from ._inputs import output_name
from ._library import CData, StrPath, c_string, fail, ffi, interruptibly, lib
from ._source import Source

#: Degrees, or text such as `17:59:55.2` and `-28d30m`.
Angle: TypeAlias = float | str
#: The pixels on a side, or a width and a height.
Size: TypeAlias = int | tuple[int, int]


class Window(NamedTuple):
    """The pixels that a stamp has of its image: its first column and row, and its size."""

    x: int
    y: int
    width: int
    height: int


def cut(
    source: Source,
    stamps: Iterable[tuple[StrPath, Angle, Angle]],
    size: Size,
    paths: tuple[str | None, str | None],
    *,
    may_miss: bool,
) -> list[Window | None]:
    """`paths` are those of the image and the WCS in the tree."""
    width, height = map(operator.index, size if isinstance(size, Iterable) else (size, size))
    if min(width, height) < 1:
        raise ValueError(f"a stamp needs a size of at least 1, not {size}")
    rows = [
        (_text(output_name(path)), _degrees(ra, True), _degrees(dec, False), width, height)
        for path, ra, dec in stamps
    ]
    items = ffi.new("asdfx_stamp_t[]", rows)
    image, wcs = (ffi.NULL if path is None else _text(path.encode()) for path in paths)
    status = interruptibly(lib.asdfx_cutouts, source.pointer, image, wcs, items, len(rows))
    if status and not (may_miss and status == lib.ASDF_NDARRAY_ERR_OUT_OF_BOUNDS):
        fail(source.path)
    return [Window(it.x, it.y, it.width, it.height) if it.width else None for it in items]


def _text(text: bytes) -> CData:
    return ffi.new("char[]", c_string(text))


def _degrees(angle: Angle, is_ra: bool) -> float:
    if not isinstance(angle, str):
        # An astropy angle knows its unit.
        return float(angle.to_value("deg") if hasattr(angle, "to_value") else angle)
    out = ffi.new("double *")
    if not lib.asdfx_parse_angle(c_string(angle.encode()), is_ra, out):
        fail(None)
    return float(out[0])
