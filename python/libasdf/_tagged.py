"""Plain values that remember their YAML tag, so that a write keeps it."""

import copy
from typing import Any, Self

BINARY = "tag:yaml.org,2002:binary"
ORDERED = "tag:yaml.org,2002:omap"
SET = "tag:yaml.org,2002:set"


class Tagged:
    """What the three have in common. Copies keep it."""

    tag = ""
    # For one that was read: its file's `Origin`, and a container's node there.
    _origin: Any = None
    _node = -1


class TaggedDict(Tagged, dict[Any, Any]):
    """A dict with a `tag`."""

    def copy(self) -> Self:
        return copy.copy(self)

    def __or__(self, other: Any) -> Any:
        if not isinstance(other, dict):
            return NotImplemented
        joined = self.copy()
        joined.update(other)
        return joined


class TaggedList(Tagged, list[Any]):
    """A list with a `tag`."""

    def copy(self) -> Self:
        return copy.copy(self)

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, list):
            return NotImplemented
        joined = self.copy()
        joined += other
        return joined


class TaggedStr(Tagged, str):
    """A string with a `tag`."""


def with_tag(value: Any, tag: str) -> Any:
    """A dict, a list or a string as a tagged one."""
    kind = TaggedStr if isinstance(value, str) else TaggedList
    tagged = (TaggedDict if isinstance(value, dict) else kind)(value)
    tagged.tag = tag
    return tagged
