"""Turns the library's flat list of a subtree into Python values."""

import binascii
import datetime
from collections import OrderedDict
from collections.abc import Callable, Mapping
from typing import Any

from ._library import ITEM, CData, Error, fail, ffi, lib
from ._tagged import BINARY, ORDERED, SET, TaggedDict, TaggedList, TaggedStr

STRING: int = lib.ASDFX_KIND_STRING
INTEGER: int = lib.ASDFX_KIND_INTEGER
FLOAT: int = lib.ASDFX_KIND_FLOAT
MAPPING: int = lib.ASDFX_KIND_MAPPING
SEQUENCE: int = lib.ASDFX_KIND_SEQUENCE

_TAGGED = {STRING: TaggedStr, MAPPING: TaggedDict, SEQUENCE: TaggedList}
_YAML_TYPES: dict[tuple[int, str], Any] = {
    (STRING, BINARY): binascii.a2b_base64,
    (MAPPING, SET): set,
    (SEQUENCE, ORDERED): OrderedDict,
}


class Values:
    """The value of each item of a list. The first is the top."""

    __slots__ = ("aliases", "containers", "nodes", "tagged", "values")

    def __init__(self, flat: CData, array_of: Callable[[int], Any]) -> None:
        """Containers are empty until `fill`, which keeps aliases and cycles."""
        text = ffi.unpack(flat.text, flat.text_size)
        values: list[Any] = []
        containers: list[tuple[int, int, int]] = []
        # The places of tagged values. A container has its place and its children's start and stop.
        self.tagged: list[int] = []
        self.aliases: list[tuple[int, int]] = []
        self.values, self.containers = values, containers
        value: Any
        for kind, tag, size, integer, real, imaginary in ITEM.iter_unpack(
            ffi.buffer(flat.items, flat.count * ITEM.size)
        ):
            if kind == STRING:
                value = text[integer : integer + size].decode()
            elif kind == INTEGER:
                value = integer
            elif kind == FLOAT:
                value = real
            elif kind == MAPPING:
                value = {}
                containers.append((len(values), integer, integer + size))
            elif kind == SEQUENCE:
                value = []
                containers.append((len(values), integer, integer + size))
            elif kind == lib.ASDFX_KIND_NDARRAY:
                value = array_of(integer)
            elif kind == lib.ASDFX_KIND_BOOL:
                value = bool(integer)
            elif kind == lib.ASDFX_KIND_ALIAS:
                value = None
                self.aliases.append((len(values), integer))
            elif kind == lib.ASDFX_KIND_COMPLEX:
                value = complex(real, imaginary)
            elif kind == lib.ASDFX_KIND_BIG_INTEGER:
                value = int(text[integer : integer + size], 0)
            elif kind == lib.ASDFX_KIND_TIMESTAMP:
                value = _timestamp(text[integer : integer + size].decode())
            else:
                value = None
            if tag:
                value = _tagged(kind, text[tag : text.index(0, tag)].decode(), value)
                self.tagged.append(len(values))
            values.append(value)
        self.nodes: list[int] = ffi.unpack(lib.asdfx_flat_nodes(flat), flat.count)

    def fill(self, known: Mapping[int, Any]) -> Any:
        """Gives the top value. The containers of the `known` nodes are taken as they are."""
        values, nodes = self.values, self.nodes
        if known:
            for place, _, _ in self.containers:
                values[place] = known.get(nodes[place], values[place])
            self.containers = [it for it in self.containers if nodes[it[0]] not in known]
        for place, first in self.aliases:
            values[place] = values[first]
        # From the last, as an ordered mapping is made of its children's entries.
        for place, start, stop in reversed(self.containers):
            try:
                _fill(values[place], values[start:stop])
            except (TypeError, AttributeError) as error:
                raise Error(f"a mapping cannot become a dict: {error}") from None
        return values[0]


def listed(
    name: str, array_of: Callable[[int], Any], flatten: Any, file: CData, where: Any
) -> Values | None:
    """The list that the call `flatten` makes; None if it finds nothing. `name` is for messages."""
    out = ffi.new("asdfx_flat_t **")
    if status := flatten(file, where, out):
        return None if status == lib.ASDF_VALUE_ERR_NOT_FOUND else fail(name)
    try:
        return Values(out[0], array_of)
    finally:
        lib.asdf_free(out[0])


def _fill(container: Any, children: list[Any]) -> None:
    if isinstance(container, list):
        container += children
    elif isinstance(container, OrderedDict):
        container.update(entry for child in children for entry in child.items())
    elif isinstance(container, set):
        container.update(children[::2])
    else:
        try:
            container.update(zip(children[::2], children[1::2], strict=True))
        except TypeError:
            container.update(zip(map(as_key, children[::2]), children[1::2], strict=True))


def as_key(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


def _tagged(kind: int, tag: str, value: Any) -> Any:
    if (kind, tag) in _YAML_TYPES:
        return _YAML_TYPES[kind, tag](value)
    tagged = _TAGGED[kind](value)
    tagged.tag = tag
    return tagged


def _timestamp(text: str) -> datetime.date | str:
    try:
        return (datetime.datetime if len(text) > 10 else datetime.date).fromisoformat(text)
    except ValueError:  # such as a leap second
        return text
