"""Plain values that remember their YAML tag, so that a write keeps it."""

from typing import Any

BINARY = "tag:yaml.org,2002:binary"
ORDERED = "tag:yaml.org,2002:omap"
SET = "tag:yaml.org,2002:set"


class TaggedDict(dict[Any, Any]):
    """A dict with a `tag`."""

    tag = ""


class TaggedList(list[Any]):
    """A list with a `tag`."""

    tag = ""


class TaggedStr(str):
    """A string with a `tag`."""

    tag = ""
