"""Hands values to the converters that are installed for Python asdf, and takes theirs."""

from collections import OrderedDict
from collections.abc import Callable
from typing import Any

import asdf
import numpy as np
from asdf import schema, tagged, versioning, yamlutil
from asdf.extension import SerializationContext
from asdf.lazy_nodes import AsdfDictNode, AsdfListNode, AsdfOrderedDictNode
from asdf.tags.core import NDArrayType

from ._array import Array
from ._library import fail, ffi, interruptibly, lib
from ._ndarrays import is_plain
from ._source import Source
from ._stored import is_same, tag_of
from ._tagged import Tagged, with_tag


def rebuilt(value: Any, remake: Callable[[Any], tuple[Any, Any]], made: dict[int, Any]) -> Any:
    """A copy with the same sharing. `remake` gives a value's copy, and the contents to put in."""
    if id(value) not in made:
        copy, contents = remake(value)
        made[id(value)] = copy, value
        if isinstance(contents, dict):
            copy.update((key, rebuilt(child, remake, made)) for key, child in contents.items())
        elif contents is not None:
            copy.extend([rebuilt(child, remake, made) for child in contents])
    return made[id(value)][0]


def _remade(value: Any, tag: str, tag_with: Callable[[Any, str], Any]) -> tuple[Any, Any]:
    if isinstance(value, dict):
        empty: Any = OrderedDict() if isinstance(value, OrderedDict) else {}
    elif isinstance(value, list | tuple):
        empty = []
    else:
        return tag_with(str(value), tag) if tag else value, None
    return tag_with(empty, tag) if tag else empty, value


def copied(value: Any) -> Any:
    """New containers around the same arrays and objects."""

    def remake(value: Any) -> tuple[Any, Any]:
        is_own = isinstance(value, Tagged) or type(value) in (dict, list, OrderedDict)
        return _remade(value, tag_of(value), with_tag) if is_own else (value, None)

    return rebuilt(value, remake, {})


def _theirs(value: Any) -> tuple[Any, Any]:
    if isinstance(value, Array):
        return _lazy(value, np.ma.getdata, value.dtype, value.masked), None
    if isinstance(value, Tagged) or type(value) in (dict, list, OrderedDict):
        return _remade(value, tag_of(value), lambda it, tag: tagged.tag_object(tag, it))
    return value, None


def _ours(value: Any) -> tuple[Any, Any]:
    if isinstance(value, NDArrayType):
        return _array_behind(value), None
    if isinstance(value, tagged.Tagged):
        return _remade(value.data, value._tag or "", with_tag)
    if isinstance(value, AsdfDictNode):
        return _remade(
            (OrderedDict if isinstance(value, AsdfOrderedDictNode) else dict)(value), "", with_tag
        )
    if isinstance(value, AsdfListNode):
        return [], list(value)
    if type(value) in (dict, list, tuple, OrderedDict):
        return _remade(value, "", with_tag)
    return value, None


class _Bytes:
    """What Python asdf's lazy array calls for its data."""

    def __init__(self, array: Array, part: Callable[[Any], Any]) -> None:
        self.array, self.part = array, part

    def __call__(self, _attr: str | None = None) -> Any:
        return self.part(self.array.read()).reshape(-1).view(np.uint8)


def _lazy(array: Array, part: Callable[[Any], Any], dtype: Any, is_masked: bool) -> Any:
    mask = (
        _lazy(array, np.ma.getmaskarray, np.ma.make_mask_descr(dtype), False) if is_masked else None
    )
    lazy = NDArrayType(0, list(array.shape), dtype, 0, None, "C", mask, _Bytes(array, part))
    # Python asdf asks every node for this, and an attribute that is missing loads the array.
    lazy._tag = None
    return lazy


def _array_behind(lazy: Any) -> Any:
    """The array of a file, if that is what this one holds; or else its elements."""
    own = lazy._data_callback
    if isinstance(own, _Bytes) and (lazy._array is None or is_same(lazy._array, own.array.read())):
        return own.array
    return lazy._make_array()


class _Manager:
    """Python asdf's converters, but for that of arrays: those are stored by the library."""

    def __init__(self, manager: Any) -> None:
        self._manager = manager

    def handles_type(self, kind: type) -> bool:
        is_own = kind in (np.ndarray, np.ma.MaskedArray, NDArrayType, Array, complex)
        return not is_own and not issubclass(kind, Tagged) and self._manager.handles_type(kind)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._manager, name)


class _Context(SerializationContext):
    def __init__(self, standard: str, url: str | None = None) -> None:
        is_known = standard in versioning.supported_versions
        self.file = file = asdf.AsdfFile(version=standard if is_known else None)
        super().__init__(file.version_string, _Manager(file.extension_manager), url, file._blocks)

    def generate_block_key(self) -> Any:
        return object()


class Reading(_Context):
    """Makes objects of the values of a file."""

    def __init__(self, standard: str, source: Source) -> None:
        super().__init__(standard, source.path)
        self._source = source
        self.has_read_blocks = False

    def objects(self, value: Any) -> Any:
        tree = rebuilt(value, _theirs, {})
        if self.file.version <= versioning.FILL_DEFAULTS_MAX_VERSION:
            if asdf.get_config().legacy_fill_schema_defaults:
                schema.fill_defaults(tree, self.file, reading=True)
        return yamlutil.tagged_tree_to_custom_tree(tree, self.file, False, self)

    def get_block_data_callback(self, index: int, key: Any = None) -> Any:
        self.has_read_blocks, source = True, self._source

        def read(_attr: str | None = None) -> Any:
            block, size = lib.asdf_block_open(source.pointer, index), ffi.new("size_t *")
            if not block:
                raise IndexError(f"{source.path}: there is no block {index}")
            try:
                data = interruptibly(lib.asdf_block_data, block, size) or fail(source.path)
                return np.frombuffer(ffi.buffer(data, size[0]), np.uint8).copy()
            finally:
                lib.asdf_block_close(block)

        return read


class Writing(_Context):
    """Makes values of objects. `blocks` are those that converters have numbered."""

    def __init__(self, standard: str, first_block: int = 0) -> None:
        super().__init__(standard)
        self._first_block = first_block
        self.blocks: list[Any] = []

    def plain(self, value: Any) -> Any:
        """The value itself if no converter takes it."""
        theirs = (NDArrayType, tagged.Tagged, AsdfDictNode, AsdfListNode)
        if isinstance(value, asdf.Stream):
            raise TypeError("a Stream has no elements yet")
        if isinstance(value, theirs) or self.extension_manager.handles_type(type(value)):
            return self.values(value)
        return value if self.version != "1.0.0" else _beyond_the_first_standard(value)

    def values(self, objects: Any) -> Any:
        if not isinstance(objects, NDArrayType) and not is_plain(objects):
            objects = yamlutil.custom_tree_to_tagged_tree(objects, self.file, self)
        return rebuilt(objects, _ours, {})

    def mark_tags(self, value: Any) -> None:
        """Counts as used the converters of the tags in `value`."""
        manager = self.extension_manager
        for tag in set(map(tag_of, asdf.treeutil.iter_tree(value))):
            if tag and manager.handles_tag(tag):
                self._mark_extension_used(manager.get_converter_for_tag(tag).extension)

    def records(self) -> list[Any]:
        """The entries of `history/extensions` for the converters that were used."""
        tree: dict[str, Any] = {}
        self.file._update_extension_history(tree, self)
        records = Writing(self.version).values(tree.get("history", {}).get("extensions", []))
        return sorted(records, key=lambda record: record.get("extension_uri", ""))

    def find_available_block_index(self, data_callback: Any, key: Any = None) -> int:
        data = data_callback() if callable(data_callback) else data_callback
        self.blocks.append(np.ascontiguousarray(data))
        return self._first_block + len(self.blocks) - 1


def _beyond_the_first_standard(value: Any) -> Any:
    """As `Writing.plain`, for what standard 1.0.0 lacks. A quantity moves a file to the latest."""
    plain = Writing("1.6.0").plain(value)
    if plain is value or "/unit/quantity-" in tag_of(plain):
        return plain
    raise TypeError(
        f"the file follows standard 1.0.0, which has no {type(value).__name__}; use a new file"
    )
