"""Image cubes. Get one from `File.cube`."""

import operator
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ._dtype import CODES
from ._library import CData, c_string, fail, ffi, interruptibly, lib
from ._reading import NDArray, basic_index
from ._source import Source

_DTYPES = {code: dtype for dtype, code in CODES.items()}
# Reading this many pixels takes no longer than another call does.
_SMALL_BOX = 16 << 10
_ROLES = ("stokes", "z", "y", "x")
_PARTS = ("permuted", "mipmaps", "statistics", "profile_statistics", "histograms")


class StaleWarning(UserWarning):
    """A cube's derived data does not match its source, so reads go to the source."""


class Pixels:
    """A lazy array of a cube's pixels, or of one of its mipmaps."""

    def __init__(
        self, source: Source, pointer: CData, factor: int | None, opened_as: tuple[str, str | None]
    ) -> None:
        self._opened_as = opened_as
        self._source, self._pointer, self._factor = source, pointer, factor
        self._info = info = lib.asdfx_cube_info(pointer)
        self.shape: tuple[int, ...] = tuple(info.shape[0 : info.ndim])
        self.dtype = _DTYPES[info.datatype]
        if factor or (info.is_masked and self.dtype.kind != "f"):
            self.dtype = _DTYPES[info.mipmap_datatype]
        if factor:
            self.shape = tuple(
                -(-length // factor) if role in ("y", "x") else length
                for role, length in zip(self.axes, self.shape, strict=True)
            )

    @property
    def axes(self) -> tuple[str, ...]:
        """The role of each axis: `stokes`, `z`, `y` or `x`."""
        roles = dict(zip(self._info.axes, _ROLES, strict=True))
        return tuple(roles[axis] for axis in range(self._info.ndim))

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: Any) -> Any:
        index = basic_index(self.shape, key)
        if index is None:
            return self._pick(key)
        slices, selected = index
        slices += [(0, length, 1) for length in self.shape[len(slices) :]]
        out = self._read(slices).reshape(selected.shape)
        return out if isinstance(selected, np.ndarray) else out[()]

    def _read(self, slices: list[tuple[int, int, int]]) -> NDArray:
        """Each slice is a start, a count and a step."""
        starts, shape, steps = zip(*slices, strict=True)
        out: NDArray = np.empty(shape, self.dtype)
        if not out.size:
            return out
        if min(steps) < 0:
            forward = [(min(at, at + (n - 1) * step), n, abs(step)) for at, n, step in slices]
            return self._read(forward)[tuple(slice(None, None, np.sign(step)) for step in steps)]
        into = ffi.new("void **", ffi.from_buffer(out))
        where = (starts, shape, steps, CODES[self.dtype], into)
        if self._factor:
            self._call(lib.asdfx_cube_read_mipmap, self._factor, *where)
        else:
            self._call(lib.asdfx_cube_read_region, *where)
        return out

    def _pick(self, key: Any) -> Any:
        """Takes an index that holds arrays."""
        # What numpy makes of the key on each axis's own indices says which pixels it means.
        grids = np.indices(self.shape, sparse=True)
        indices = np.array([np.broadcast_to(grid, self.shape)[key] for grid in grids])
        return self._gather(indices.reshape(self.ndim, -1)).reshape(indices.shape[1:])[()]

    def _gather(self, indices: NDArray) -> NDArray:
        """Reads the box around the pixels, or that of each half if few of its pixels are wanted."""
        out: NDArray = np.empty(indices.shape[1], self.dtype)
        if not out.size:
            return out
        low = indices.min(1, keepdims=True)
        indices_in_box = indices - low
        sizes = indices_in_box.max(1) + 1
        if sizes.prod() <= max(4 * out.size, _SMALL_BOX):
            box = self._read([(at, size, 1) for at, size in zip(low.flat, sizes, strict=True)])
            out[:] = box[tuple(indices_in_box)]
            return out
        # The axis with the most gaps is cut.
        axis = np.lexsort((sizes, sizes / [np.unique(row).size for row in indices]))[-1]
        is_low = indices_in_box[axis] < sizes[axis] // 2
        for half in (is_low, ~is_low):
            out[half] = self._gather(indices[:, half])
        return out

    def _call(self, function: Any, *arguments: Any) -> None:
        if interruptibly(function, self._pointer, *arguments):
            fail(self._source.path)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray:
        if copy is False:
            raise ValueError("a cube's pixels cannot be had without a copy")
        return np.asarray(self[...], dtype)

    def to_dask(self, chunks: Any = "auto") -> Any:
        """A Dask array. Each worker opens the file itself, so it must see the same path."""
        from ._dask import to_dask

        return to_dask(self, chunks, False)

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopened, (self._source, *self._opened_as, self._factor)

    def __dask_tokenize__(self) -> object:
        from ._dask import token_of

        return token_of(self)

    def __repr__(self) -> str:
        return f"<libasdf.cube.{type(self).__name__} {self.shape} {self.dtype}>"


@dataclass(frozen=True)
class Statistics:
    """Of the finite pixels. With none, `min`, `max`, `mean` and `stddev` are NaN."""

    min: float
    max: float
    sum: float
    sum_of_squares: float
    mean: float
    stddev: float
    finite: int
    non_finite: int


@dataclass(frozen=True)
class Distribution(Statistics):
    """The statistics of a channel or a cube. The histogram is read when it is first used."""

    _cube: "Cube" = field(repr=False, compare=False)
    _place: tuple[int, int] = field(repr=False, compare=False)

    @cached_property
    def _binned(self) -> tuple[NDArray, NDArray]:
        bins = self._cube._info.bins
        counts, edges = np.empty(bins, np.int64), np.empty(bins + 1)
        outputs = ffi.from_buffer("uint64_t[]", counts), _doubles(edges)
        self._cube._call(lib.asdfx_cube_histogram, *self._place, *outputs)
        return counts, edges

    @property
    def histogram(self) -> NDArray:
        """The counts, as `numpy.histogram` gives them for the finite pixels as float64."""
        return self._binned[0]

    @property
    def bin_edges(self) -> NDArray:
        return self._binned[1]

    def percentile(self, percent: Any, *, estimate: bool = False) -> Any:
        """As `numpy.percentile` of the finite pixels, which it reads.

        An `estimate` needs only the histogram, and is right to within a bin.
        """
        percents = np.array(percent, np.float64, order="C")
        values = np.empty_like(percents)
        lists = _doubles(percents), percents.size, _doubles(values)
        find = lib.asdfx_cube_estimate_percentiles if estimate else lib.asdfx_cube_percentiles
        self._cube._call(find, *self._place, *lists)
        return values[()]


class Cube(Pixels):
    """An array of 2 to 4 axes with numpy slicing. `axes` says which is Stokes, Z, Y and X.

    Reads use the file's derived data where it helps, and give the same answers without it. Masked
    pixels are NaN, so a masked cube of integers reads as floats. It outlives its file.
    """

    def __init__(self, source: Source, path: str, axes: str | Sequence[str] | None = None) -> None:
        names = axes if axes is None or isinstance(axes, str) else ",".join(axes)
        texts = c_string(path.encode()), ffi.NULL if names is None else c_string(names.encode())
        pointer = lib.asdfx_cube_open_as(source.pointer, *texts) or fail(source.path)
        super().__init__(source, ffi.gc(pointer, lib.asdfx_cube_close), None, (path, names))
        reason = self._info.fallback_reason
        #: Why the file's derived data is not used; None if it is, or if there is none.
        self.fallback_reason: str | None = ffi.string(reason).decode() if reason else None
        if reason:
            message = f"{source.path}: {path}: reading the source: {self.fallback_reason}"
            warnings.warn(message, StaleWarning, stacklevel=3)

    @property
    def derived(self) -> tuple[str, ...]:
        """The kinds of derived data that are in use."""
        return tuple(part for part in _PARTS if getattr(self._info, f"has_{part}"))

    @property
    def mipmap_factors(self) -> tuple[int, ...]:
        """The factors of the mipmaps that a build stores."""
        return tuple(2**level for level in range(1, self._info.top_factor.bit_length()))

    def mipmap(self, factor: int) -> Pixels:
        """The means of the finite pixels in squares of `factor`, a power of two, on a side."""
        factor = operator.index(factor)
        if factor < 1 or factor.bit_count() != 1:
            raise ValueError(f"a mipmap's factor must be a power of two, not {factor}")
        return Pixels(self._source, self._pointer, factor, self._opened_as)

    def stats(self, channel: int | None = None, stokes: int = 0) -> Distribution:
        """The statistics and the histogram of one channel, or of all."""
        z = lib.ASDFX_CUBE_ALL_CHANNELS if channel is None else self._index(1, channel)
        place = self._index(0, stokes), z
        return Distribution(**self._stats(lib.asdfx_cube_stats, *place), _cube=self, _place=place)

    def profile_stats(self, y: int, x: int, stokes: int = 0) -> Statistics:
        """The statistics of one pixel's Z profile."""
        place = self._index(0, stokes), self._index(2, y), self._index(3, x)
        return Statistics(**self._stats(lib.asdfx_cube_profile_stats, *place))

    def mean_spectrum(self, y: slice, x: slice, stokes: int = 0) -> NDArray:
        """For each channel, the mean of the finite pixels in `[y, x]`, or NaN if there are none."""
        rows, columns = self._range(2)[y], self._range(3)[x]
        if (rows.step, columns.step) != (1, 1):
            raise ValueError("the slices of a mean spectrum take no step")
        spectrum = np.empty(len(self._range(1)))
        box = rows.start, columns.start, len(rows), len(columns)
        self._call(lib.asdfx_cube_mean_spectrum, self._index(0, stokes), *box, _doubles(spectrum))
        return spectrum

    def _range(self, axis: int) -> range:
        """The indices along Stokes, Z, Y or X."""
        return range((*self.shape, 1)[self._info.axes[axis]])

    def _index(self, axis: int, index: int) -> int:
        indices = self._range(axis)
        if not -len(indices) <= index < len(indices):
            name = ("Stokes parameter", "channel", "row", "column")[axis]
            raise IndexError(f"there is no {name} {index}: the cube has {len(indices)}")
        return indices[index]

    def _stats(self, function: Any, *place: int) -> dict[str, Any]:
        out = ffi.new("asdfx_cube_stats_t *")
        self._call(function, *place, out)
        return {name: getattr(out, name) for name in Statistics.__dataclass_fields__}


def _reopened(source: Source, path: str, axes: str | None, factor: int | None) -> Pixels:
    cube = Cube(source, path, axes)
    return cube.mipmap(factor) if factor else cube


def _doubles(array: NDArray) -> CData:
    return ffi.from_buffer("double[]", array)
