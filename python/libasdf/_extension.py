"""Lets Python asdf write our arrays and tagged values. It finds this through an entry point."""

from typing import Any, ClassVar

from asdf import tagged
from asdf.extension import Converter, Extension

from ._array import Array
from ._tagged import TaggedDict, TaggedList, TaggedStr


class Deferring(Converter):  # type: ignore[misc]
    """Has no tag of its own: it hands Python asdf a value that it knows."""

    tags: ClassVar[list[str]] = []
    types: ClassVar[list[type]] = [Array, TaggedDict, TaggedList, TaggedStr]

    def select_tag(self, obj: Any, tags: Any, ctx: Any) -> None:
        return None

    def to_yaml_tree(self, obj: Any, tag: Any, ctx: Any) -> Any:
        if isinstance(obj, Array):
            return obj.read()
        bare = (
            dict(obj) if isinstance(obj, dict) else list(obj) if isinstance(obj, list) else str(obj)
        )
        return tagged.tag_object(obj.tag, bare) if obj.tag else bare

    def from_yaml_tree(self, node: Any, tag: str, ctx: Any) -> Any:
        raise TypeError(f"libasdf has no converter for {tag}")


class Values(Extension):  # type: ignore[misc]
    extension_uri = "asdf://libasdf/extensions/values-1.0.0"
    converters: ClassVar[list[Any]] = [Deferring()]


def extensions() -> list[Any]:
    return [Values()]
