"""Which node of which file a Python value was made from."""

import threading
import weakref
from typing import Any

from ._library import CData, StrPath, fail, ffi, lib
from ._source import Source


class Origin:
    """The file of a tagged value. A string's, or an unpickled one, knows only the standard."""

    __slots__ = ("memory", "source", "standard")

    def __init__(
        self, standard: str, source: Source | None = None, memory: "Memory | None" = None
    ) -> None:
        self.standard, self.source = standard, source
        # A root has it, so that a tree is written alike with its file open or closed.
        self.memory = memory

    def __deepcopy__(self, memo: object) -> "Origin":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Origin, (self.standard,)


class Memory:
    """The containers that a file has handed out, by node. Plain ones cannot hold that themselves.

    The root is not among them, as it holds this.
    """

    __slots__ = ("__weakref__", "containers", "conversions", "indexed", "source")

    def __init__(self, source: Source) -> None:
        self.source = source
        self.containers: dict[int, Any] = {}
        self.conversions: list[Any] = []
        self.indexed: list[int] = []

    def remember(self, containers: dict[int, Any]) -> None:
        self.containers |= containers
        _grown[id(self)] = weakref.ref(self)

    def track(self, conversion: Any) -> None:
        self.conversions.append(conversion)
        _converting.add(self)

    def __del__(self) -> None:
        if _grown is None:  # The interpreter is ending.
            return
        _grown.pop(id(self), None)
        for identity in self.indexed:
            del _index[identity]


# Reads only note that there is something to index; a write does the work.
_grown: dict[int, weakref.ref[Memory]] = {}
_index: dict[int, tuple[Source, int]] = {}
_indexing = threading.Lock()
_converting: weakref.WeakSet[Memory] = weakref.WeakSet()


def known_containers() -> dict[int, tuple[Source, int]]:
    """The file and node of each container that is remembered, by its `id`."""
    with _indexing:
        while _grown:
            if (memory := _grown.popitem()[1]()) is not None:
                for node, container in list(memory.containers.items())[len(memory.indexed) :]:
                    memory.indexed.append(id(container))
                    _index[id(container)] = memory.source, node
    return _index


def conversions_of(source: Source) -> list[Any]:
    """The objects that `File.convert` has made of this file's values, while its tree lives."""
    return [
        it for memory in list(_converting) if memory.source is source for it in memory.conversions
    ]


def standard_of(file: CData, name: StrPath) -> str:
    version = ffi.new("char[]", 256)
    if lib.asdfx_standard_version(file, version, len(version)):
        fail(name)
    return str(ffi.string(version).decode())
