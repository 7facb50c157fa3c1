"""Turns the library's flat list of a subtree into Python values."""

import binascii
import datetime
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

from ._library import ITEM, CData, Error, ffi, lib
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


def values_of(flat: CData, array_of: Callable[[int], Any]) -> Any:
    """The top value. Containers are made empty and then filled, which keeps aliases and cycles."""
    text = ffi.unpack(flat.text, flat.text_size)
    values: list[Any] = []
    containers = []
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
        elif kind == SEQUENCE:
            value = []
        elif kind == lib.ASDFX_KIND_NDARRAY:
            value = array_of(integer)
        elif kind == lib.ASDFX_KIND_BOOL:
            value = bool(integer)
        elif kind == lib.ASDFX_KIND_ALIAS:
            value = values[integer]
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
        if kind in (MAPPING, SEQUENCE):
            containers.append((value, integer, integer + size))
        values.append(value)
    # From the last, as an ordered mapping is made of its children's entries.
    for container, start, stop in reversed(containers):
        try:
            _fill(container, values[start:stop])
        except (TypeError, AttributeError) as error:
            raise Error(f"a mapping cannot become a dict: {error}") from None
    return values[0]


def _fill(container: Any, children: list[Any]) -> None:
    if isinstance(container, list):
        container += children
    elif isinstance(container, OrderedDict):
        container.update(entry for child in children for entry in child.items())
    elif isinstance(container, set):
        container.update(children[::2])
    else:
        keys = children[::2]
        try:
            container.update(zip(keys, children[1::2], strict=True))
        except TypeError:
            keys = [tuple(key) if isinstance(key, list) else key for key in keys]
            container.update(zip(keys, children[1::2], strict=True))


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
