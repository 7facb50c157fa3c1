"""An object from `File.convert`, whose changes go back into the tree.

A converter seldom writes what it read: it adds defaults, and takes the newest tags. So the object
is compared with an untouched twin, and only where they differ does the tree change.
"""

from collections.abc import Iterator
from typing import Any

from ._converters import Reading, Writing, copied
from ._source import Source
from ._stored import is_same, tag_of
from ._tree import ABSENT

# The keys that lead to a value, and what it becomes: `ABSENT` if it goes.
Change = tuple[tuple[Any, ...], Any]


class Conversion:
    def __init__(self, holder: Any, key: Any, standard: str, source: Source) -> None:
        """Converts `holder[key]`."""
        self.holder, self.key, self.value = holder, key, holder[key]
        self._standard, self._source = standard, source
        # In lists, so that the top is changed as any other value is.
        self._stored = [copied(self.value)]
        self._twin: list[Any] | None = None
        self._changed = Writing(standard)
        reading = Reading(standard, source)
        self.object = reading.objects(self._stored[0])
        # Block numbers differ from one writing to the next.
        self.can_compare = not reading.has_read_blocks

    @property
    def is_in_place(self) -> bool:
        """Whether the value that was converted is still where it was."""
        return _child(self.holder, self.key) is self.value

    @property
    def is_current(self) -> bool:
        return self.is_in_place and is_same(self.value, self._stored[0])

    def stands_for(self, made: Any, value: Any) -> bool:
        return made is self.object and value is self.value and self.can_compare and self.is_current

    def apply(self) -> list[Any]:
        """Makes the object's latest changes in the tree. Gives the records of their extensions."""
        if not self.can_compare or not self.is_in_place:
            return []
        if self._twin is None:
            twin = Reading(self._standard, self._source).objects(self._stored[0])
            self._twin = [Writing(self._standard).values(twin)]
        now = Writing(self._standard).values(self.object)
        changes = list(_changes((0,), self._stored[0], self._twin[0], now, {}))
        current = [self.value]
        for top in (current, self._stored, self._twin):
            news = copied([new for _, new in changes])
            for (keys, _), new in zip(changes, news, strict=True):
                _put(top, keys, new)
        self.holder[self.key] = self.value = current[0]
        self._changed.mark_tags([new for _, new in changes])
        return self._changed.records()


def _changes(
    keys: tuple[Any, ...], stored: Any, twin: Any, now: Any, seen: dict[int, Any]
) -> Iterator[Change]:
    if isinstance(stored, dict | list):
        if id(stored) in seen:
            # Its other place has the changes; unless the two are no longer alike.
            if not is_same(seen[id(stored)], now):
                yield keys, now
            return
        seen[id(stored)] = now
    if (
        not _is_laid_out_alike(stored, twin)
        or type(now) is not type(twin)
        or tag_of(now) != tag_of(twin)
    ):
        if not is_same(twin, now):
            yield keys, now
    elif isinstance(now, dict):
        yield from (((*keys, key), ABSENT) for key in twin if key not in now)
        for key, child in now.items():
            if key in twin:
                yield from _changes((*keys, key), stored[key], twin[key], child, seen)
            else:
                yield (*keys, key), child
    elif len(now) == len(twin):
        for index, three in enumerate(zip(stored, twin, now, strict=True)):
            yield from _changes((*keys, index), *three, seen)
    else:
        # The run that differs, between the items that stay at either end.
        start = _shared_length(twin, now)
        kept = _shared_length(twin[start:][::-1], now[start:][::-1])
        yield (*keys, slice(start, len(twin) - kept)), now[start : len(now) - kept]


def _shared_length(one: list[Any], other: list[Any]) -> int:
    differences = (
        at for at, both in enumerate(zip(one, other, strict=False)) if not is_same(*both)
    )
    return next(differences, min(len(one), len(other)))


def _is_laid_out_alike(stored: Any, twin: Any) -> bool:
    """Whether a change to a child of the twin means the same in what is stored."""
    if tag_of(stored) != tag_of(twin):
        return False
    if isinstance(stored, list) and isinstance(twin, list):
        return len(stored) == len(twin)
    if not isinstance(stored, dict) or not isinstance(twin, dict) or stored.keys() != twin.keys():
        return False
    # Such as a format or a unit, which says how the others are to be read.
    return all(
        value == twin[key] for key, value in stored.items() if type(value) is type(twin[key]) is str
    )


def _child(container: Any, key: Any) -> Any:
    try:
        return container[key] if isinstance(container, dict | list) else ABSENT
    except (LookupError, TypeError):
        return ABSENT


def _put(container: Any, keys: tuple[Any, ...], new: Any) -> None:
    """Does nothing where the place has left the tree."""
    for key in keys[:-1]:
        container = _child(container, key)
    if isinstance(container, dict) and new is ABSENT:
        container.pop(keys[-1], None)
    elif isinstance(container, dict) or _child(container, keys[-1]) is not ABSENT:
        container[keys[-1]] = new
