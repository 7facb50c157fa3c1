"""World coordinates. Get a `WCS` from `File.wcs`."""

import sys
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ._library import CData, c_string, fail, ffi, lib
from ._reading import Handle
from ._source import Source

_NUMBERS = frozenset({float, int, np.float64})
_DOUBLES = ffi.typeof("double[]")
_KINDS = {
    getattr(lib, f"ASDFX_WCS_{kind.upper()}"): kind
    for kind in ("other", "longitude", "latitude", "spectral", "time", "stokes")
}


class Axis(NamedTuple):
    """One axis of a frame. A text is empty where nothing is known."""

    name: str
    unit: str
    physical_type: str
    system: str
    epoch: str
    kind: str


class Frame(NamedTuple):
    """A named set of axes, in the order of the coordinates."""

    name: str
    axes: tuple[Axis, ...]


def _frame(frame: CData) -> Frame:
    def axis(own: CData) -> Axis:
        texts = {key: ffi.string(getattr(own, key)).decode() for key in Axis._fields[:-1]}
        return Axis(**texts, kind=_KINDS[own.kind])

    return Frame(ffi.string(frame.name).decode(), tuple(map(axis, frame.axes[0 : frame.naxes])))


class WCS:
    """A world coordinate system with astropy's low-level interface. Threads may share it.

    Pixels count from 0, x first. It stays valid after its file is closed.
    """

    serialized_classes = False

    def __init__(
        self, source: Source, path: str | None, ends: tuple[str, str] | None = None
    ) -> None:
        self._origin, self._filename = (source, path, ends), source.path
        place = ffi.NULL if path is None else c_string(path.encode())
        self.pointer = self._owned(lib.asdfx_wcs_open(source.pointer, place))
        if ends:
            names = (c_string(name.encode()) for name in ends)
            self.pointer = self._owned(lib.asdfx_wcs_between(self.pointer, *names))
        self._info = info = lib.asdfx_wcs_info(self.pointer)
        self.pixel_n_dim: int = info.pixel.naxes
        self.world_n_dim: int = info.world.naxes

    def _owned(self, pointer: CData) -> CData:
        return ffi.gc(pointer, lib.asdfx_wcs_close) if pointer else fail(self._filename)

    def pixel_to_world_values(self, *pixel: Any, with_bounding_box: bool = True) -> Any:
        """A number or an array for each world axis. With the box, a pixel outside it gives NaN."""
        if len(pixel) == self.pixel_n_dim and _NUMBERS.issuperset(map(type, pixel)):
            return self._one(
                lib.asdfx_wcs_pixel_to_world, pixel, self.world_n_dim, with_bounding_box
            )
        columns = _columns(pixel, self.pixel_frame)
        return self._many(
            lib.asdfx_wcs_pixels_to_world, columns, self.world_n_dim, with_bounding_box
        )

    def world_to_pixel_values(self, *world: Any, with_bounding_box: bool = True) -> Any:
        """A number or an array for each pixel axis. With the box, one outside it is NaN."""
        if len(world) == self.world_n_dim and _NUMBERS.issuperset(map(type, world)):
            return self._one(
                lib.asdfx_wcs_world_to_pixel, world, self.pixel_n_dim, with_bounding_box
            )
        columns = _columns(world, self.world_frame)
        return self._many(
            lib.asdfx_wcs_world_to_pixels, columns, self.pixel_n_dim, with_bounding_box
        )

    def _one(self, convert: Callable[..., int], point: Any, count: int, with_box: bool) -> Any:
        out = ffi.new(_DOUBLES, count)
        if convert(self.pointer, point, out, with_box):
            fail(self._filename)
        return out[0] if count == 1 else tuple(out)

    def _many(self, convert: Callable[..., int], columns: Any, count: int, with_box: bool) -> Any:
        shape = columns[0].shape
        outs = [np.empty(shape) for _ in range(count)]
        given = [
            ffi.from_buffer(_DOUBLES, np.require(column, None, ("C", "A"))) for column in columns
        ]
        wanted = [ffi.from_buffer(_DOUBLES, out) for out in outs]
        if convert(self.pointer, outs[0].size, given, wanted, with_box):
            fail(self._filename)
        return outs[0][()] if count == 1 else tuple(out[()] for out in outs)

    def array_index_to_world_values(self, *index: Any, with_bounding_box: bool = True) -> Any:
        """As `pixel_to_world_values`, with the axes in an array's order."""
        return self.pixel_to_world_values(*index[::-1], with_bounding_box=with_bounding_box)

    def world_to_array_index_values(self, *world: Any, with_bounding_box: bool = True) -> Any:
        """The indices of the nearest pixel, in an array's order.

        Where there is none they are the least integer, which indexes no array.
        """
        pixel = self.world_to_pixel_values(*world, with_bounding_box=with_bounding_box)
        nearest = np.floor(np.array([pixel] if self.pixel_n_dim == 1 else pixel[::-1]) + 0.5)
        index = np.where(abs(nearest) < 2**62, nearest, np.iinfo(int).min).astype(int)
        return index[0] if self.pixel_n_dim == 1 else tuple(index)

    def between(self, pixel_frame: str, world_frame: str) -> "WCS":
        """The WCS from one of `frames` to another, in either order."""
        return WCS(*self._origin[:2], (pixel_frame, world_frame))

    @cached_property
    def handle(self) -> int:
        """The integer for `libasdf.numba.pixel_to_world`. It lasts while it is referred to."""
        handle = ffi.new("uint64_t *")
        if lib.asdfx_wcs_handle_open(self.pointer, handle):
            fail(self._filename)
        return Handle(handle[0])

    @cached_property
    def frames(self) -> tuple[Frame, ...]:
        return tuple(map(_frame, self._info.frames[0 : self._info.nframes]))

    @cached_property
    def pixel_frame(self) -> Frame:
        return _frame(self._info.pixel)

    @cached_property
    def world_frame(self) -> Frame:
        return _frame(self._info.world)

    @property
    def pixel_axis_names(self) -> tuple[str, ...]:
        return tuple(axis.name for axis in self.pixel_frame.axes)

    @property
    def world_axis_names(self) -> tuple[str, ...]:
        return tuple(axis.name for axis in self.world_frame.axes)

    @property
    def world_axis_units(self) -> tuple[str, ...]:
        return tuple(axis.unit for axis in self.world_frame.axes)

    @property
    def world_axis_physical_types(self) -> tuple[str | None, ...]:
        return tuple(axis.physical_type or None for axis in self.world_frame.axes)

    @property
    def pixel_shape(self) -> tuple[int, ...] | None:
        shape = self._info.pixel_shape
        return tuple(shape[0 : self.pixel_n_dim]) if shape else None

    @property
    def array_shape(self) -> tuple[int, ...] | None:
        return self.pixel_shape and self.pixel_shape[::-1]

    @property
    def pixel_bounds(self) -> tuple[tuple[float, float], ...] | None:
        box = self._info.bounding_box
        return tuple((box[2 * n], box[2 * n + 1]) for n in range(self.pixel_n_dim)) if box else None

    @property
    def axis_correlation_matrix(self) -> Any:
        rows = self._info.dependence[0 : self.world_n_dim]
        return np.array([[row >> n & 1 for n in range(self.pixel_n_dim)] for row in rows], bool)

    @cached_property
    def _objects(self) -> tuple[list[Any], dict[str, Any]]:
        from ._wcs_objects import objects

        return objects(self.world_frame.axes)

    @property
    def world_axis_object_components(self) -> list[Any]:
        return self._objects[0]

    @property
    def world_axis_object_classes(self) -> dict[str, Any]:
        return self._objects[1]

    def _as_mpl_axes(self) -> tuple[Any, dict[str, Any]]:
        """Lets matplotlib take it as a `projection`."""
        from astropy.visualization.wcsaxes import WCSAxes

        return WCSAxes, {"wcs": self}

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """Makes it a `BaseLowLevelWCS` when `isinstance` asks.

        Inheriting would import astropy, which takes far longer than opening a file does.
        """
        if interface := sys.modules.get("astropy.wcs.wcsapi.low_level_api"):
            interface.BaseLowLevelWCS.register(WCS)
        return type(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return WCS, self._origin

    def __deepcopy__(self, memo: object) -> "WCS":
        return self

    def __repr__(self) -> str:
        return f"<libasdf.WCS from {self.pixel_frame.name!r} to {self.world_frame.name!r}>"


def _columns(values: tuple[Any, ...], frame: Frame) -> Any:
    """Arrays of floats of one shape, in the frame's units, with NaN for what is masked."""
    if len(values) != len(frame.axes):
        raise TypeError(f"{frame.name!r} has {len(frame.axes)} axes, not {len(values)}")
    columns = []
    for value, axis in zip(values, frame.axes, strict=True):
        if getattr(value, "unit", None) is not None:
            value = value.quantity if hasattr(value, "quantity") else value
            value = value.to_value(axis.unit)
        if hasattr(value, "filled"):
            value = value.astype(float).filled(np.nan)
        columns.append(np.asarray(value, float))
    return np.broadcast_arrays(*columns)
