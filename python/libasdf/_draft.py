"""A tree of Python values as a file of the library's, ready to be saved."""

import os
from collections import OrderedDict
from collections.abc import Mapping
from typing import Any

from ._array import Array
from ._flattening import COMPRESSIONS, Flattening, is_unchanged
from ._library import CONFIG, CData, StrPath, fail, ffi, interruptibly, lib
from ._origins import conversions_of, known_containers, standard_of
from ._source import Source
from ._stored import Old, Olds
from ._tagged import Tagged
from ._values import listed

# What a file says about itself. A tree that has one of these is a new state of that file.
_SELF_DESCRIPTION = ("asdf_library", "history")


class Draft:
    """`pointer` is the unsaved `asdf_file_t *`, valid until `close`. `path` is for messages.

    If the tree is that of an open file, or a copy of it, this is that file with the changes made.
    """

    def __init__(
        self, path: StrPath, tree: Any, compression: str | None, source: Source | None = None
    ) -> None:
        if compression not in COMPRESSIONS:
            raise ValueError(f"compression must be one of {COMPRESSIONS}, not {compression!r}")
        if source is None and not isinstance(tree, Mapping):
            raise TypeError(f"the tree must be a mapping, not {type(tree).__name__}")
        self.path, olds = path, Olds()
        tree = dict(tree) if isinstance(tree, OrderedDict) else tree
        base = olds.root(source) if source else _base_of(tree, olds)
        records = []
        if base:
            base.subtree.source.check_unchanged()
            for conversion in conversions_of(base.subtree.source):
                records += conversion.apply()
            self._open(lib.asdfx_reopen, base.subtree.source.pointer)
        else:
            self._open(lib.asdf_open_mem_ex, ffi.NULL, 0)
        standard, blocks = standard_of(self.pointer, path), lib.asdf_block_count(self.pointer)
        self.flat = flat = Flattening(tree, base, olds, standard, blocks)
        # Python asdf knows the tags of extensions only under the standard that they were made for.
        if not base and flat.standards and standard not in flat.standards:
            standard = max(flat.standards, key=lambda version: version.split("."))
            self._header = f"#ASDF 1.0.0\n#ASDF_STANDARD {standard}\n".encode()
            self._open(lib.asdf_open_mem_ex, self._header, len(self._header))
            if flat.used_converters:
                self.flat = Flattening(tree, base, olds, standard, blocks)
        self._assign(compression)
        if converters := self.flat.used_converters:
            records += converters.records()
        if records:
            self._record_extensions(records)

    def _open(self, opener: Any, *arguments: Any) -> None:
        self.pointer: CData = ffi.gc(opener(*arguments, CONFIG) or fail(self.path), lib.asdf_close)

    def _assign(self, compression: str | None) -> None:
        flat, name = self.flat, (compression or "").encode()
        for data in flat.used_converters.blocks if flat.used_converters else ():
            block = lib.asdf_block_create(ffi.from_buffer(data), data.nbytes) or fail(self.path)
            is_appended = lib.asdf_block_append(self.pointer, block)
            lib.asdf_block_close(block)
            if not is_appended:
                fail(self.path)
        if compression != "input":
            for array in flat.arrays:
                lib.asdf_ndarray_compression_set(array, name)
        origins = ffi.from_buffer("asdfx_origin_t[]", flat.origins)
        files = [source.pointer if source else ffi.NULL for source in flat.sources]
        lists = _c_list(flat), flat.arrays, len(flat.arrays), origins, files, len(files)
        if interruptibly(lib.asdfx_assign, self.pointer, *lists):
            fail(self.path)
        has_old_blocks = any(flat.sources)
        if compression != "input" and has_old_blocks:
            if interruptibly(lib.asdfx_recompress, self.pointer, name):
                fail(self.path)

    def _record_extensions(self, records: list[Any]) -> None:
        """Names in the history the extensions whose converters were used."""
        found = listed(
            os.fsdecode(self.path), lambda _: None, lib.asdfx_flatten, self.pointer, b"history"
        )
        history = found.fill({}) if found else {}
        known = history.get("extensions", []) if isinstance(history, dict) else None
        if not isinstance(known, list):
            return
        uris = [record.get("extension_uri") for record in known if isinstance(record, dict)]
        by_uri = {record.get("extension_uri"): record for record in records}
        new = [record for uri, record in by_uri.items() if uri not in uris]
        for index, record in enumerate(new, len(known)):
            flat = Flattening(record, None, Olds(), "", 0)
            where = f"history/extensions/{index}".encode()
            if lib.asdfx_unflatten(self.pointer, where, _c_list(flat), ffi.NULL, 0):
                fail(self.path)

    def close(self) -> None:
        ffi.release(self.pointer)


def _c_list(flat: Flattening) -> CData:
    """The `asdfx_flat_t`, valid as long as `flat`."""
    items, text = ffi.from_buffer("asdfx_item_t[]", flat.items), ffi.from_buffer(flat.text)
    return ffi.new("asdfx_flat_t *", (items, len(items), text, len(text)))


def _base_of(tree: Mapping[Any, Any], olds: Olds) -> Old | None:
    """The root of the file whose tree this is, or is a copy of."""
    known = known_containers()

    def source_of(value: Any) -> Source | None:
        if isinstance(value, Tagged) and value._origin:
            return value._origin.source  # type: ignore[no-any-return]
        return value._source if isinstance(value, Array) else known.get(id(value), (None,))[0]

    is_root = isinstance(tree, Tagged) and tree._origin and tree._origin.memory
    for value in (tree if is_root else None, *map(tree.get, _SELF_DESCRIPTION)):
        if (source := source_of(value)) and is_unchanged(source):
            return olds.root(source)
    for source in dict.fromkeys(map(source_of, tree.values())):
        if (
            source
            and _root_size(source) <= len(tree) + len(_SELF_DESCRIPTION)
            and is_unchanged(source)
        ):
            root = olds.root(source)
            if (
                isinstance(root.value, dict)
                and root.value.keys() - _SELF_DESCRIPTION <= tree.keys()
            ):
                return root
    return None


def _root_size(source: Source) -> int:
    root = ffi.gc(lib.asdf_get_value(source.pointer, b""), lib.asdf_value_destroy)
    return int(lib.asdf_container_size(root))
