"""Pairs Python values with the nodes of the file that they were read from."""

import datetime
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ._array import Array
from ._library import lib
from ._source import Source
from ._tagged import Tagged
from ._values import as_key, listed


class Subtree:
    """The values of a node as the file has them, whatever became of those handed out."""

    def __init__(self, source: Source, flatten: Any, where: Any) -> None:
        made = listed(source.path, partial(Array, source), flatten, source.pointer, where)
        assert made is not None
        made.fill({})
        self.source, self.values, self.nodes = source, made.values, made.nodes
        self.spans = {place: (start, stop) for place, start, stop in made.containers}
        self.firsts = dict(made.aliases)


class Old(NamedTuple):
    """One node of a subtree. Among values to write, it says that the node stays as it is."""

    subtree: Subtree
    place: int

    @property
    def value(self) -> Any:
        return self.subtree.values[self.place]

    @property
    def identity(self) -> tuple[Source, int]:
        return self.subtree.source, self.subtree.nodes[self.place]

    @property
    def children(self) -> list["Old"]:
        subtree = self.subtree
        places = range(*subtree.spans[self.place])
        return [Old(subtree, subtree.firsts.get(place, place)) for place in places]


class Olds:
    """The containers of any number of files. A subtree is listed when it is first needed."""

    def __init__(self) -> None:
        self._found: dict[tuple[Source, int], Old] = {}

    def root(self, source: Source) -> Old:
        return self._add(Subtree(source, lib.asdfx_flatten, b""))

    def __getitem__(self, identity: tuple[Source, int]) -> Old:
        source, node = identity
        return self._found.get(identity) or self._add(Subtree(source, lib.asdfx_flatten_node, node))

    def _add(self, subtree: Subtree) -> Old:
        for place in subtree.spans:
            self._found.setdefault((subtree.source, subtree.nodes[place]), Old(subtree, place))
        return Old(subtree, 0)


# A value to write, and the node whose place it has.
Pair = tuple[Any, Old | None]


def _paired(value: Any, old: Old) -> Pair:
    return (old, None) if is_same_scalar(value, old.value) else (value, old)


def pair_entries(entries: Iterable[tuple[Any, Any]], old: Old, reorders: bool) -> list[Pair]:
    """Keys and values in turn. Without `reorders`, the keys that stay keep their old order."""
    children = old.children
    olds: dict[Any, list[Old]] = defaultdict(list)
    for at in range(0, len(children), 2):
        olds[as_key(children[at].value)] += children[at : at + 2]
    if not reorders:
        order = {key: at for at, key in enumerate(olds)}
        entries = sorted(entries, key=lambda entry: order.get(entry[0], len(order)))
    pairs: list[Pair] = []
    for key, value in entries:
        # A dict takes a repeated key for one, and so 1, 1.0 and true.
        if same := olds.get(key):
            pairs += [(kept, None) for kept in same[:-1]]
            pairs.append(_paired(value, same[-1]))
        else:
            pairs += (key, None), (value, None)
    return pairs


def pair_items(items: list[Any], old: Old, identity_of: Callable[[Any], Any]) -> list[Pair]:
    """Each item with the one that it was, wherever that stood, or else the one that it replaces."""
    olds = old.children
    pairs = [_paired(*both) for both in zip(items, olds, strict=False)]
    if len(items) == len(olds) and not any(was for _, was in pairs):
        return pairs

    def mark(value: Any, identity: Any) -> Any:
        return identity or (tag_of(value), type(value), _spelling(value))

    marks = [mark(item, identity_of(item)) for item in items]
    old_marks = [mark(it.value, not _is_scalar(it.value) and it.identity) for it in olds]
    chosen = {
        at: at
        for at, (one, other) in enumerate(zip(marks, old_marks, strict=False))
        if one == other
    }
    waiting: dict[Any, deque[int]] = defaultdict(deque)
    for at, own in enumerate(old_marks):
        if at not in chosen:
            waiting[own].append(at)
    for at, own in enumerate(marks):
        if at not in chosen and waiting.get(own):
            chosen[at] = waiting[own].popleft()
    free, shift = set(range(len(olds))).difference(chosen.values()), len(olds) - len(items)
    for at, item in enumerate(items):
        for was in (at, at + shift):
            if at not in chosen and was in free and (not shift or is_same(item, olds[was].value)):
                chosen[at] = was
                free.remove(was)
    return [
        _paired(it, olds[chosen[at]]) if at in chosen else (it, None) for at, it in enumerate(items)
    ]


def tag_of(value: Any) -> str:
    return value.tag if isinstance(value, Tagged) else ""


def _is_scalar(value: Any) -> bool:
    return value is None or isinstance(value, str | int | float | complex | bytes | datetime.date)


def _spelling(value: Any) -> Any:
    """Tells apart what `==` does not: the zeros, and the zones of one moment. NaN is itself."""
    if isinstance(value, float | complex | datetime.date):
        return repr(value)
    return value if _is_scalar(value) else id(value)


def is_same_scalar(one: Any, other: Any) -> bool:
    if type(one) is not type(other):
        return False
    if type(one) is str or type(one) is int:
        return bool(one == other)
    return _is_scalar(one) and _spelling(one) == _spelling(other) and tag_of(one) == tag_of(other)


def is_same(one: Any, other: Any) -> bool:
    """Whether two values would be written alike."""
    waiting, seen = [(one, other)], set()
    while waiting:
        one, other = waiting.pop()
        if one is other or (id(one), id(other)) in seen:
            continue
        seen.add((id(one), id(other)))
        if type(one) is not type(other) or tag_of(one) != tag_of(other):
            return False
        if isinstance(one, dict) and one.keys() == other.keys():
            waiting += ((one[key], other[key]) for key in one)
        elif isinstance(one, list | tuple) and len(one) == len(other):
            waiting += zip(one, other, strict=True)
        elif not _is_same_leaf(one, other):
            return False
    return True


def _is_same_leaf(one: Any, other: Any) -> bool:
    if isinstance(one, Array):
        return bool(one.__reduce__() == other.__reduce__())
    if isinstance(one, np.ndarray | np.generic):
        parts = (np.ma.getdata, np.ma.getmaskarray) if np.ma.isMaskedArray(one) else (np.asarray,)
        return (one.dtype, one.shape) == (other.dtype, other.shape) and all(
            part(one).tobytes() == part(other).tobytes() for part in parts
        )
    return bool(one == other) if isinstance(one, set) else is_same_scalar(one, other)
