"""Tables, as mappings from names to lazy columns."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from ._array import LARGE, Array
from ._dtype import OWN_TYPE, DType
from ._library import CData, Error, c_string, fail, ffi, interruptibly, lib
from ._reading import NDArray, Reading
from ._source import Source

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

ROWS_AT_A_TIME = 1024


def _text(text: CData) -> str | None:
    return str(ffi.string(text).decode()) if text else None


class Table(Mapping[str, "Column | RaggedColumn"]):
    """Columns by name, in their order. It stays valid after its file is closed.

    As in FITS, a name may be given in another case if that leaves no doubt.
    """

    def __init__(self, source: Source, path: str) -> None:
        table = lib.asdfx_table_open(source.pointer, c_string(path.encode())) or fail(source.path)
        self._source, self._path, self._pointer = source, path, ffi.gc(table, lib.asdfx_table_close)
        self.rows: int = lib.asdfx_table_row_count(table)
        places = range(lib.asdfx_table_column_count(table))
        self._names = [_text(lib.asdfx_table_column_at(table, n).name) or "" for n in places]

    def __getitem__(self, name: str) -> "Column | RaggedColumn":
        if not isinstance(name, str) or "\0" in name:
            raise KeyError(name)
        struct = lib.asdfx_table_column(self._pointer, name.encode())
        if not struct:
            raise KeyError(name)
        return RaggedColumn(self, struct) if struct.offsets else _part(self, name, "values")

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        """The number of columns."""
        return len(self._names)

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self._source, self._path)

    def __repr__(self) -> str:
        return f"<libasdf.Table of {self.rows} rows: {', '.join(map(repr, self))}>"


class Heading:
    """What describes a column. All but the name are None where the file does not say."""

    def __init__(self, struct: CData) -> None:
        self.name = _text(struct.name) or ""
        self.unit, self.description = _text(struct.unit), _text(struct.description)
        self.is_time: bool = struct.is_time
        self.time_format, self.time_scale = _text(struct.time_format), _text(struct.time_scale)


class Column(Array, Heading):
    """A lazy array with a `name`, a `unit` and a `description`, whose first axis is the rows."""

    def __init__(self, table: Table, struct: CData, member: str) -> None:
        Array.__init__(self, table._source, -1)
        Heading.__init__(self, struct)
        self._table, self._struct, self._member = table, struct, member

    @cached_property
    def _reading(self) -> Reading:
        array = getattr(self._struct, self._member)
        return Reading(self._source.path, lib.asdfx_ndarray_slice, array, ffi.NULL, 0)

    def __getitem__(self, key: Any) -> Any:
        reading = self._reading
        is_plain = not (reading.is_masked or self._struct.offsets)
        if is_plain and (key is ... or type(key) is slice):
            rows = range(len(self))[slice(None) if key is ... else key]
            if rows.step == 1 and len(rows) * self.nbytes >= LARGE * max(len(self), 1):
                return self._read_rows(rows)
        return super().__getitem__(key)

    def _read_rows(self, rows: range) -> NDArray:
        """This way the file's other columns do not stay in memory."""
        self._reading.block(False)  # No memory is taken for a shape that the file cannot back.
        out = np.empty((len(rows), *self.shape[1:]), self._reading.dtype)
        table, start = self._table._pointer, ffi.new("void **", ffi.from_buffer(out))
        where = self._struct.name, rows.start, len(rows), OWN_TYPE, start
        if interruptibly(lib.asdfx_table_read, table, *where):
            fail(self._source.path)
        return out

    def __reduce__(self) -> tuple[Any, ...]:
        return _part, (self._table, self.name, self._member)

    def __repr__(self) -> str:
        unit = f" {self.unit}" if self.unit else ""
        return f"<libasdf.Column {self.name!r} {self.shape} {self.dtype}{unit}>"


class _BytesColumn(Column):
    """Reads `ascii` elements as UTF-8, and gives them as `str`."""

    @cached_property
    def _bytes(self) -> Column:
        return Column(self._table, self._struct, self._member)

    @cached_property
    def dtype(self) -> DType:
        return np.dtype(f"U{self._reading.dtype.itemsize}")

    def __getitem__(self, key: Any) -> Any:
        part = self._bytes[key]
        if part is np.ma.masked:
            return part
        stored = np.asarray(np.ma.getdata(part))
        try:
            text = stored.astype(self.dtype)
        except UnicodeDecodeError:
            text = np.char.decode(stored, "utf-8", "replace").astype(self.dtype)
        return np.ma.MaskedArray(text, part.mask) if np.ma.isMaskedArray(part) else text[()]

    def read(self, dtype: "DTypeLike | None" = None, aligned: bool = False) -> Any:
        return self[...] if dtype is None else self[...].astype(dtype)

    def __array__(self, dtype: "DTypeLike | None" = None, copy: bool | None = None) -> NDArray:
        if copy is False:
            raise ValueError("text is decoded, so there is no view of it")
        return super().__array__(dtype, copy)


def _part(table: Table, name: str, member: str) -> Column:
    """The `values` or the `offsets` of a column."""
    struct = lib.asdfx_table_column(table._pointer, name.encode()) or fail(table._source.path)
    is_bytes = getattr(struct, member).datatype.type == lib.ASDF_DATATYPE_ASCII
    return (_BytesColumn if is_bytes else Column)(table, struct, member)


class RaggedColumn(Heading):
    """A column with an array of its own length in each row.

    An integer gives that array, and any other index an array of such arrays. Row `n` is
    `values[offsets[n] : offsets[n + 1]]`.
    """

    def __init__(self, table: Table, struct: CData) -> None:
        super().__init__(struct)
        self.values = _part(table, self.name, "values")
        self.offsets = _part(table, self.name, "offsets")
        self.shape = (table.rows,)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, int | np.integer):
            row = range(len(self))[key]
            return self._arrays(row, row + 1)[0]
        if key is ... or isinstance(key, slice):
            rows: Any = range(len(self))[slice(None) if key is ... else key]
        else:
            rows = np.arange(len(self))[key]
        if isinstance(rows, range) and rows.step == 1 and rows:
            arrays = self._arrays(rows.start, rows.stop)
        else:
            arrays = [self[row] for row in rows]
        return np.fromiter(arrays, object, len(arrays))

    def _arrays(self, start: int, stop: int) -> list[Any]:
        bounds = self.offsets[start : stop + 1].tolist()
        if bounds[0] < 0 or bounds != sorted(bounds) or bounds[-1] > len(self.values):
            raise Error(f"column {self.name!r}: `offsets` must rise, and stay within the values")
        first, values = bounds[0], self.values[bounds[0] : bounds[-1]]
        return [values[begin - first : end - first] for begin, end in pairwise(bounds)]

    def __iter__(self) -> Iterator[Any]:
        for start in range(0, len(self), ROWS_AT_A_TIME):
            yield from self._arrays(start, min(start + ROWS_AT_A_TIME, len(self)))

    def read(self) -> Any:
        """All rows."""
        return self[...]

    def tolist(self) -> list[Any]:
        return [array.tolist() for array in self]

    def __array__(self, dtype: "DTypeLike | None" = None, copy: bool | None = None) -> Any:
        return self[...]

    def __repr__(self) -> str:
        return f"<libasdf.RaggedColumn {self.name!r} of {len(self)} arrays of {self.values.dtype}>"
