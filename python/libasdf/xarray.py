"""The backend behind `xarray.open_dataset(path, engine="libasdf")` and `open_datatree`."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import xarray
from xarray.backends import BackendArray, BackendEntrypoint
from xarray.core import indexing

from ._array import Array
from ._file import File
from ._stored import tag_of

__all__ = ["Backend"]

# What a file says about itself is no data.
_SKIPPED = ("asdf_library", "history")


class _Elements(BackendArray):  # type: ignore[misc]
    def __init__(self, array: Array, fills: bool) -> None:
        self.array, self.shape, self.dtype = array, array.shape, array.dtype
        self.fills = fills and array.masked
        if self.fills and self.dtype.kind not in "fc":
            self.dtype = (
                np.result_type(self.dtype, "f4") if self.dtype.kind in "biu" else np.dtype(object)
            )

    def __getitem__(self, key: Any) -> Any:
        support = indexing.IndexingSupport.BASIC
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._read)

    def _read(self, key: tuple[Any, ...]) -> Any:
        values = self.array[(*key, ...)]
        return values.astype(self.dtype).filled(np.nan) if self.fills else np.ma.getdata(values)


def _has_tag(value: Any, *names: str) -> bool:
    return tag_of(value).rpartition("/")[2].rpartition("-")[0] in names


def _members(group: Any) -> Iterator[tuple[str, Any]]:
    """The children of a mapping or a list, the columns of a table, or the fields of records."""
    if isinstance(group, Array):
        yield from ((name, group.field(name)) for name in group.dtype.names or ())
    elif _has_tag(group, "table") and "columns" in group:
        names = group.get("colnames") or [column["name"] for column in group["columns"]]
        yield from zip(names, group["columns"], strict=True)
        yield from ((str(key), it) for key, it in group.get("meta", {}).items() if key not in names)
    elif isinstance(group, dict):
        yield from ((str(key), value) for key, value in group.items() if key not in _SKIPPED)
    elif isinstance(group, list):
        yield from ((str(index), value) for index, value in enumerate(group))


def _variable_in(value: Any) -> tuple[Array, dict[str, Any]] | None:
    """The array that a value is, or that a quantity or a column wraps, and its attributes."""
    attributes = {}
    if isinstance(value, dict) and _has_tag(value, "quantity", "column"):
        names = {"unit": "units", "description": "long_name"}
        attributes = {name: str(value[key]) for key, name in names.items() if key in value}
        value = value.get("value", value.get("data"))
    return (value, attributes) if isinstance(value, Array) and not value.dtype.names else None


class _Dimensions:
    """ASDF names no axes, so those of one length share a name."""

    def __init__(self) -> None:
        self._names: dict[tuple[int, int], str] = {}

    def of(self, shape: tuple[int, ...]) -> Iterator[str]:
        counts: Counter[int] = Counter()
        for length in shape:
            counts[length] += 1
            yield self._names.setdefault((length, counts[length]), f"dim_{len(self._names)}")


def _dataset(group: Any, dropped: Any, fills: bool, dimensions: _Dimensions) -> Any:
    dropped = [dropped] if isinstance(dropped, str) else list(dropped or ())
    variables, attributes = {}, {}
    for name, value in _members(group):
        if isinstance(value, str | int | float):
            attributes[name] = str(value) if isinstance(value, str) else value
        elif name not in dropped and (found := _variable_in(value)):
            lazy = indexing.LazilyIndexedArray(_Elements(found[0], fills))
            variables[name] = xarray.Variable(tuple(dimensions.of(lazy.shape)), lazy, found[1])
    return xarray.Dataset(variables, attrs=attributes)


def _group(source: Any, path: str | None) -> Any:
    with File(source) as file:
        group = file[path or ""]
    if not isinstance(group, dict | list | Array):
        raise ValueError(f"{file.path}: {path} is a single value, not a group")
    if _variable_in(group):
        return {(path or "").rstrip("/").rpartition("/")[2]: group}
    return group


class Backend(BackendEntrypoint):  # type: ignore[misc]
    """A mapping is a group: its arrays are variables, and its scalars attributes."""

    description = "Open ASDF files lazily with libasdf"
    supports_groups = True

    def guess_can_open(self, filename_or_obj: Any) -> bool:
        is_path = isinstance(filename_or_obj, str | os.PathLike)
        return is_path and os.fsdecode(filename_or_obj).endswith(".asdf")

    def open_dataset(
        self,
        filename_or_obj: Any,
        *,
        drop_variables: str | Iterable[str] | None = None,
        mask_and_scale: bool = True,
        group: str | None = None,
    ) -> Any:
        top = _group(filename_or_obj, group)
        return _dataset(top, drop_variables, mask_and_scale, _Dimensions())

    def open_groups_as_dict(
        self,
        filename_or_obj: Any,
        *,
        drop_variables: str | Iterable[str] | None = None,
        mask_and_scale: bool = True,
        group: str | None = None,
    ) -> dict[str, Any]:
        """The top group, and those under it that have variables or lead to one that has."""
        top, dimensions = _group(filename_or_obj, group), _Dimensions()
        groups, seen, datasets = [("", top)], {id(top)}, {}
        for path, members in groups:
            datasets[path] = _dataset(members, drop_variables, mask_and_scale, dimensions)
            for name, value in _members(members):
                is_group = isinstance(value, dict | list | Array) and not _variable_in(value)
                if is_group and id(value) not in seen:
                    seen.add(id(value))
                    groups.append((f"{path}/{name.replace('/', '_')}", value))
        wanted = {""}
        for path in reversed(datasets):
            if datasets[path] or path in wanted:
                wanted |= {path, path.rpartition("/")[0]}
        return {path or "/": dataset for path, dataset in datasets.items() if path in wanted}

    def open_datatree(self, filename_or_obj: Any, **options: Any) -> Any:
        return xarray.DataTree.from_dict(self.open_groups_as_dict(filename_or_obj, **options))
