"""Turns a tree of Python values into the library's flat list."""

import binascii
import datetime
import struct
import sys
from collections import Counter, OrderedDict
from collections.abc import Mapping, Set
from functools import cached_property
from typing import Any

import numpy as np

from ._array import Array
from ._library import ITEM, CData, c_string, fail, lib
from ._ndarrays import Lender, as_plain, compression_of, is_instance, is_plain
from ._origins import known_containers
from ._pending import Pending
from ._source import Source
from ._stored import Old, Olds, Pair, pair_entries, pair_items, tag_of
from ._tagged import BINARY, ORDERED, SET, Tagged, TaggedDict, TaggedList, TaggedStr, with_tag
from ._tree import Tree
from ._values import FLOAT, INTEGER, MAPPING, SEQUENCE, STRING
from .table import Column, Table

COMPRESSIONS = (None, "input", "zlib", "bzp2", "lz4", "zstd")
# An `asdfx_origin_t`: file, node, is_same.
ORIGIN = struct.Struct("II?3x")
CORE = "tag:stsci.edu:asdf/core/"

_SCALARS = (str, int, float, complex, bytes, datetime.date, np.number, np.bool_, type(None))
# No converter is asked about these.
_OWN = {
    *(int, bool, type(None), complex, bytes, datetime.date, datetime.datetime),
    *(dict, list, tuple, set, frozenset, OrderedDict, TaggedDict, TaggedList, TaggedStr, Array),
}
_NULL = ITEM.pack(lib.ASDFX_KIND_NULL, 0, 0, 0, 0, 0)


class Flattening:
    """A tree as a list, with the node of an open file that each value came from or replaces.

    `base` is the root of the file that the tree is a new state of. `standard` is that which objects
    are converted for, and `first_block` the first number that their converters may give a block.
    """

    def __init__(
        self, tree: Any, base: Old | None, olds: Olds, standard: str, first_block: int
    ) -> None:
        self.items, self.text = bytearray(), bytearray(1)
        self.arrays: list[CData] = []
        # Each array that is written after the tree, by the place of its item.
        self.pending: dict[int, Any] = {}
        # The number of each file, and the standards of those that tags were taken from.
        self.sources: dict[Source | None, int] = {base.subtree.source if base else None: 1}
        self.standards: set[str] = set()
        self._standard, self._first_block = standard, first_block
        self._values, self._lender, self._olds = [tree], Lender(), olds
        self._places: dict[int, int] = {}
        self._keep: list[Any] = []
        self._origins: dict[int, bytes] = {}
        self._replaced: dict[int, Old] = {0: base} if base else {}
        self._known = known_containers()
        self._is_usable: dict[Source, bool] = {}
        # A node goes to the container that was made of it, if that is still in the tree.
        self._reserved = self._identities(tree) if base else set()
        self._taken: set[tuple[Source, int]] = set()
        self._run()

    def _run(self) -> None:
        items, text, pack, replaced = self.items, self.text, ITEM.pack, self._replaced
        # The list grows as containers add their children.
        for place, value in enumerate(self._values):
            kind = type(value)
            try:
                if kind is str:
                    encoded = value.encode()
                    items += pack(STRING, 0, len(encoded), len(text), 0, 0)
                    text += encoded
                elif kind is float:
                    items += pack(FLOAT, 0, 0, 0, value, 0)
                elif kind is int and -(2**63) <= value < 2**63:
                    items += pack(INTEGER, 0, 0, value, 0, 0)
                elif kind is Old:
                    items += self._kept(place, *value.identity)
                else:
                    items += self._item(value, place)
            except (TypeError, UnicodeError) as error:
                cause = TypeError if isinstance(error, TypeError) else ValueError
                where = "/".join(map(str, self.keys_to(place)))
                raise cause(
                    f"cannot write {repr(where) if where else 'the tree'}: {error}"
                ) from None
        for place, old in replaced.items():
            if place not in self._origins:
                self._name_origin(place, *old.identity, False)

    @property
    def origins(self) -> bytearray:
        origins = bytearray(ORIGIN.size * len(self._values))
        for place, origin in self._origins.items():
            origins[ORIGIN.size * place : ORIGIN.size * (place + 1)] = origin
        return origins

    def _name_origin(self, place: int, source: Source, node: int, is_same: bool) -> None:
        number = self.sources.setdefault(source, len(self.sources) + 1)
        self._origins[place] = ORIGIN.pack(number, node, is_same)

    def _kept(self, place: int, source: Source, node: int) -> bytes:
        self._name_origin(place, source, node, True)
        return _NULL

    def _item(self, value: Any, place: int) -> bytes:
        given = value
        if type(value) not in _OWN and id(value) not in self._places:
            self._keep.append(value := self._understood(value))
        if isinstance(value, _SCALARS):
            return self._scalar(value)
        if (first := self._places.setdefault(id(given), place)) != place:
            return _item(lib.ASDFX_KIND_ALIAS, first)
        if isinstance(value, dict | list | tuple | Set | Mapping):
            return self._container(value, place)
        if isinstance(value, Array) and not value._fields:
            value._source.check_unchanged()
            return self._kept(place, value._source, value._number)
        return self._array(value, place)

    def _understood(self, value: Any) -> Any:
        """A value of a type that needs no converter."""
        if is_plain(value) or isinstance(value, np.generic | Pending) or _is_dask(value):
            return value
        if isinstance(value, Table):
            return Tree(value._source).get(value._path)
        if isinstance(value, Column):
            return _column(value)
        is_builtin = isinstance(value, (*_SCALARS, dict, list, tuple, Set, Mapping))
        # A converter's class would have come with Python asdf or with one of its packages.
        if (converters := self.converters if not is_builtin or _may_convert(value) else None) and (
            converted := converters.plain(value)
        ) is not value:
            return converted if type(converted) in _OWN else self._understood(converted)
        if isinstance(value, np.ndarray):
            return as_plain(value)
        if not is_builtin:
            raise TypeError(f"ASDF has no values of type {type(value).__name__}")
        if isinstance(value, Mapping):
            _check_mapping(value)
        return value

    @cached_property
    def converters(self) -> Any:
        """Those of Python asdf; None if it is not installed."""
        try:
            from ._converters import Writing
        except ModuleNotFoundError as error:
            if error.name != "asdf":
                raise
            return None
        return Writing(self._standard, self._first_block)

    @property
    def used_converters(self) -> Any:
        return self.__dict__.get("converters")

    def _container(self, value: Any, place: int) -> bytes:
        kind, tag, children = _parts(value)
        start, old = len(self._values), None
        if tag:
            self._note_standard(value)
        if self._known or self._replaced or tag:
            old, is_own = self._counterpart(value, self._replaced.get(place), place == 0)
        if old is None:
            if kind == SEQUENCE:
                self._values += children
            else:
                for entry in children:
                    _check_key(entry[0])
                    self._values += entry
            return _item(kind, start, len(self._values) - start, self._tag(tag))
        self._taken.add(old.identity)
        self._name_origin(place, *old.identity, True)
        pairs: list[Pair]
        if kind == SEQUENCE:
            pairs = pair_items(list(children), old, self._identity_of)
        else:
            pairs = pair_entries(children, old, is_own and tag != SET)
            for key, _ in pairs[::2]:
                if type(key) is not Old:
                    _check_key(key)
        for child in value.values() if isinstance(value, dict) else value:
            if type(child) is TaggedStr:
                self._note_standard(child)
        self._replaced.update((at, was) for at, (_, was) in enumerate(pairs, start) if was)
        self._values += (child for child, _ in pairs)
        return _item(kind, start, len(pairs), self._tag(tag))

    def _counterpart(
        self, value: Any, replaced: Old | None, is_top: bool
    ) -> tuple[Old | None, bool]:
        """The node that is to become this container, and whether the container was made of it."""
        if is_top and replaced:
            return replaced, isinstance(value, Tagged) or id(value) in self._known
        identity = self._identity_of(value)
        if identity and identity not in self._taken:
            if id(value) in self._known or identity not in self._reserved:
                return self._olds[identity], True
        is_free = replaced and not (
            replaced.identity in self._taken or replaced.identity in self._reserved
        )
        if replaced and is_free and replaced.place in replaced.subtree.spans:
            if _parts(replaced.value)[:2] == _parts(value)[:2]:
                return replaced, False
        return None, False

    def _identity_of(self, value: Any) -> tuple[Source, int] | None:
        """The file and node that a container or an array came from, if it is still readable."""
        if isinstance(value, Array):
            return value._source, value._number
        identity = self._known.get(id(value))
        if (
            identity is None
            and isinstance(value, Tagged)
            and value._origin
            and value._origin.source
        ):
            identity = value._origin.source, value._node
        if identity and identity[0] not in self._is_usable:
            self._is_usable[identity[0]] = is_unchanged(identity[0])
        return identity if identity and self._is_usable[identity[0]] else None

    def _identities(self, tree: Any) -> set[tuple[Source, int]]:
        seen, waiting = {id(tree)}, [tree]
        while waiting:
            container = waiting.pop()
            for child in container.values() if isinstance(container, Mapping) else container:
                if isinstance(child, dict | list | tuple | set) and id(child) not in seen:
                    seen.add(id(child))
                    waiting.append(child)
        return {self._known[identity] for identity in seen if identity in self._known}

    def _note_standard(self, value: Any) -> None:
        if isinstance(value, Tagged) and value._origin and not value.tag.startswith(CORE):
            self.standards.add(value._origin.standard)

    def _scalar(self, value: Any) -> bytes:
        if isinstance(value, np.timedelta64):
            raise TypeError("ASDF has no values of type timedelta64")
        if isinstance(value, bool | np.bool_):
            return _item(lib.ASDFX_KIND_BOOL, int(value))
        if isinstance(value, int | np.integer):
            if -(2**63) <= int(value) < 2**63:
                return _item(INTEGER, int(value))
            return self._string(lib.ASDFX_KIND_BIG_INTEGER, hex(value))
        if isinstance(value, float | np.floating):
            return ITEM.pack(FLOAT, 0, 0, 0, value, 0)
        if isinstance(value, complex | np.complexfloating):
            return ITEM.pack(lib.ASDFX_KIND_COMPLEX, 0, 0, 0, value.real, value.imag)
        if isinstance(value, str):
            self._note_standard(value)
            return self._string(STRING, value, tag_of(value))
        if isinstance(value, bytes):
            return self._string(STRING, binascii.b2a_base64(value, newline=False).decode(), BINARY)
        if isinstance(value, datetime.date):
            return self._string(lib.ASDFX_KIND_TIMESTAMP, value.isoformat())
        return _NULL

    def _string(self, kind: int, value: str, tag: str = "") -> bytes:
        start = len(self.text)
        self.text += value.encode()
        return _item(kind, start, len(self.text) - start, self._tag(tag))

    def _tag(self, tag: str) -> int:
        if not tag:
            return 0
        start = len(self.text)
        self.text += c_string(tag.encode()) + b"\0"
        return start

    def _array(self, value: Any, place: int) -> bytes:
        first, lender = len(self.arrays), self._lender
        if isinstance(value, Pending) or _is_dask(value):
            if any(length != length for length in value.shape):
                raise TypeError("the Dask array's shape is unknown; call compute_chunk_sizes()")
            kind, self.pending[place] = lib.ASDFX_KIND_PENDING, value
            self.arrays.append(lender.describe(value.shape, value.dtype))
            if np.ma.isMaskedArray(getattr(value, "_meta", None)):
                self.arrays.append(lender.describe(value.shape, np.dtype(bool)))
        elif isinstance(value, Array) or is_plain(value):
            kind = lib.ASDFX_KIND_NDARRAY
            self.arrays.append(lender.lend(value))
        else:
            raise TypeError(f"ASDF has no values of type {type(value).__name__}")
        old = self._replaced.get(place)
        name = compression_of(old.value) if old and isinstance(old.value, Array) else None
        if name and name in COMPRESSIONS:
            for array in self.arrays[first:]:
                lib.asdf_ndarray_compression_set(array, name.encode())
        return _item(kind, first, len(self.arrays) - first - 1)

    def keys_to(self, place: int) -> list[Any]:
        """The keys and indices that lead to the value at `place`."""
        keys = []
        for parent in reversed(range(min(place, len(self.items) // ITEM.size))):
            kind, _, size, start, _, _ = ITEM.unpack_from(self.items, parent * ITEM.size)
            if kind in (MAPPING, SEQUENCE) and start <= place < start + size:
                index = place - start
                key = self._values[place - index % 2] if kind == MAPPING else index
                keys.append(key.value if type(key) is Old else key)
                place = parent
        return keys[::-1]


def is_unchanged(source: Source) -> bool:
    try:
        source.check_unchanged()
    except (OSError, ValueError):
        return False
    return True


def _parts(value: Any) -> tuple[int, str, Any]:
    """A container's kind, its tag, and its items or entries."""
    if isinstance(value, list | tuple):
        return SEQUENCE, tag_of(value), value
    if isinstance(value, OrderedDict):
        return SEQUENCE, ORDERED, [{key: child} for key, child in value.items()]
    if isinstance(value, dict) or not isinstance(value, Set):
        return MAPPING, tag_of(value), value.items()
    return MAPPING, SET, dict.fromkeys(value).items()


def _check_key(key: Any) -> None:
    if not isinstance(key, _SCALARS):
        raise TypeError(f"the key {key!r} is not a string, a number or a boolean")


def _check_mapping(value: Mapping[Any, Any]) -> None:
    name, hint = type(value).__name__, ""
    is_header = is_instance(value, "astropy.io.fits", "Header")
    if is_header:
        hint = "; write its tostring(), or an HDUList that holds it"
    for key, count in Counter(key for key, _ in value.items()).items():
        if count > 1:
            raise TypeError(f"this {name} has the key {key!r} {count} times{hint}")
    if is_header and any(card.comment for card in value.cards):  # type: ignore[attr-defined]
        raise TypeError(f"the comments of this {name} would be lost{hint}")


def _column(column: Column) -> Any:
    if column.is_time:
        raise TypeError("a column of times would become bare elements; write its table")
    # The elements get a new checksum. A copy fails if their old one is wrong.
    source = column._source
    copy = lib.asdf_ndarray_copy(source.pointer, column.pointer) or fail(source.path)
    lib.asdf_ndarray_destroy(copy)
    if not column.unit:
        return column.read()
    # The library gives these tags the versions that the file's standard has.
    unit = with_tag(column.unit, "tag:stsci.edu:asdf/unit/unit-1.0.0")
    return with_tag(
        {"value": column.read(), "unit": unit}, "tag:stsci.edu:asdf/unit/quantity-1.3.0"
    )


def _is_dask(value: Any) -> bool:
    return is_instance(value, "dask.array", "Array")


def _may_convert(value: Any) -> bool:
    """Whether a subclass of a type that can be written is worth importing Python asdf for."""
    return type(value).__module__.partition(".")[0] not in sys.stdlib_module_names


def _item(kind: int, integer: int, size: int = 0, tag: int = 0) -> bytes:
    return ITEM.pack(kind, tag, size, integer, 0, 0)
