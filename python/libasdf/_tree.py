"""The Python values of an open file, made when they are first asked for.

A container is made once, so it is the same object by every path, and from then on it says what
is in it: the user may have changed it.
"""

import threading
from itertools import repeat
from typing import Any, NamedTuple

from ._array import Array
from ._library import c_string, ffi, lib
from ._origins import Memory, Origin, known_containers, standard_of
from ._source import Source
from ._stored import Olds, is_same
from ._tagged import Tagged, TaggedDict, TaggedStr
from ._values import Values, listed

ABSENT: Any = object()


class Step(NamedTuple):
    """A component of a path."""

    text: str
    # What a key that is spelled so is in Python: for `3` or `no` not a string.
    value: Any
    # The node that it leads to in the file as it was opened.
    node: Any
    source: Source | None = None

    def key_in(self, container: Any) -> Any:
        """The key or the index that `container` has for this; `ABSENT` if none."""
        if isinstance(container, list | tuple):
            index = self.position
            if index is None and self.node is not None:
                # The library has found the item by a name, as it does an HDU.
                nodes, own = (
                    map(known_containers().get, map(id, container)),
                    (self.source, self.node),
                )
                index = next((at for at, node in enumerate(nodes) if node == own), None)
            return (
                index if index is not None and -len(container) <= index < len(container) else ABSENT
            )
        if not isinstance(container, dict):
            return ABSENT
        keys = [key for key in dict.fromkeys((self.text, self.value)) if key in container]
        if len(keys) > 1:
            return next(key for key in reversed(container) if key in keys)
        return keys[0] if keys else ABSENT

    def new_key(self, path: Any, container: Any) -> Any:
        """The key to make for this component of `path`."""
        if not isinstance(path, str):
            return path
        if f"'{self.text}'" in path or f'"{self.text}"' in path:
            return self.text
        if f"[{self.text}]" in path or any(mark in self.text for mark in "'\"[]"):
            raise KeyError(f"cannot set {path!r}: an index needs a list, and an odd key quotes")
        first, dot, _ = self.text.partition(".")
        if dot and isinstance(container.get(first), dict | list):
            raise KeyError(
                f"cannot set {path!r}: slashes part a path, and a key with dots needs quotes"
            )
        return self.position if str(self.position) == self.text else self.text

    @property
    def position(self) -> int | None:
        digits = self.text[self.text.startswith(("-", "+")) :]
        return int(self.text) if digits.isascii() and digits.isdigit() else None


class Tree:
    """Threads may share it."""

    __slots__ = ("_arrays", "_lock", "_root", "_steps", "_tops", "memory", "settled", "source")

    def __init__(self, source: Source) -> None:
        self.source = source
        self.memory: Memory | None = None
        # The values of paths that lead through no container that was handed out.
        self.settled: dict[Any, Any] = {}
        self._root: Any = ABSENT
        self._arrays: dict[int, Array] = {}
        self._steps: dict[str, list[Step]] = {}
        # The nodes that were asked for, of those whose containers were handed out.
        self._tops: dict[int, None] = {}
        self._lock = threading.RLock()

    @property
    def root(self) -> Any:
        return self._at("")

    def get(self, path: Any) -> Any:
        """The value at `path`, or `ABSENT`."""
        value = self._at(path) if isinstance(path, str) else ABSENT
        if value is ABSENT and (key := self._odd_key(path)) is not ABSENT:
            return self.root[key]
        return value

    def set(self, path: Any, value: Any) -> None:
        with self._lock:
            if (place := self.place(path)) is not None:
                container, key = place
                # An object that was made of this very value is saved by its changes.
                conversions = self.memory.conversions if self.memory else []
                if not any(it.stands_for(value, container[key]) for it in conversions):
                    container[key] = value
                return
            container, steps = self.root, self.steps(path)
            if not steps:
                raise KeyError("the root cannot be replaced; change what is in `tree`")
            while len(steps) > 1 and (key := steps[0].key_in(container)) is not ABSENT:
                container, steps = container[key], steps[1:]
            for step in reversed(steps[1:]):
                value = {step.new_key(path, {}): value}
            if isinstance(container, dict):
                container[steps[0].new_key(path, container)] = value
            elif not isinstance(container, list):
                raise TypeError(f"cannot set {path!r}: {_described(container)} is in the way")
            elif steps[0].position == len(container):
                container.append(value)
            else:
                raise IndexError(f"cannot set {path!r}: the list has {len(container)} items")

    def is_changed(self) -> bool:
        """Whether anything that was handed out now differs from what the file stores."""
        with self._lock:
            if self.memory is None:
                return False
            for conversion in self.memory.conversions:
                conversion.apply()
            olds, known = Olds(), self.memory.containers
            if self._root is not ABSENT:
                return not is_same(dict(self._root), olds.root(self.source).value)
            return not all(is_same(known[top], olds[self.source, top].value) for top in self._tops)

    def why_absent(self, path: Any) -> KeyError:
        """The error for a path that leads nowhere, with a note of the part that failed."""
        error = KeyError(path)
        if isinstance(path, str) and self._read(path) is ABSENT:
            lib.asdfx_find_value(self.source.pointer, c_string(path.encode()))
            error.add_note(ffi.string(lib.asdfx_last_error(ffi.NULL, ffi.NULL)).decode())
        return error

    def convert(self, path: Any) -> Any:
        from ._conversion import Conversion

        with self._lock:
            place: Any = self.place(path) if self.steps(path) else ([self.root], 0)
            if place is None:
                raise self.why_absent(path)
            memory, value = self.memory or Memory(self.source), place[0][place[1]]
            for known in memory.conversions:
                if known.value is value and known.is_current:
                    return known.object
            standard = standard_of(self.source.pointer, self.source.path)
            memory.track(conversion := Conversion(place[0], place[1], standard, self.source))
            return conversion.object

    def place(self, path: Any) -> tuple[Any, Any] | None:
        """The container that has the value at `path`, and its key there."""
        steps = self.steps(path)
        container = _follow(self.root, steps[:-1])[0]
        if steps and (key := steps[-1].key_in(container)) is not ABSENT:
            return container, key
        return None if (key := self._odd_key(path)) is ABSENT else (self.root, key)

    def steps(self, path: Any) -> list[Step]:
        """The components of `path`. What is no path is one key."""
        if not isinstance(path, str):
            return [Step(str(path), path, None)]
        if path not in self._steps:
            described = self._listed(lib.asdfx_flatten_path, path)
            parts: Any = iter([path, path, None] if described is None else described.fill({}))
            self._steps[path] = list(map(Step, parts, parts, parts, repeat(self.source)))
        return self._steps[path]

    def _odd_key(self, path: Any) -> Any:
        """The root's key, if it has one such as `a/b` or 3 that does not read as a path to it."""
        if isinstance(path, str) and (not path or path.isidentifier()):
            return ABSENT
        return Step(str(path), path, None).key_in(self.root)

    def _at(self, path: str) -> Any:
        with self._lock:
            if self.memory is not None:
                steps, known = self.steps(path), self.memory.containers
                tops = (self._root, *(known.get(step.node, ABSENT) for step in steps))
                for at, top in enumerate(tops):
                    if top is not ABSENT:
                        value, last, taken = _follow(top, steps[at:])
                        node: Any = steps[at + taken - 1].node if taken else None
                        # The keys of an array's own node are not among the values.
                        if value is ABSENT and last is self._arrays.get(node, ABSENT):
                            return self._read(path)
                        return value
            value = self._read(path)
            return value if value is ABSENT else self.settled.setdefault(path, value)

    def _listed(self, flatten: Any, path: str) -> Values | None:
        source, arrays = self.source, self._arrays

        def array_of(node: int) -> Array:
            return arrays.setdefault(node, Array(source, node))

        return listed(source.path, array_of, flatten, source.pointer, c_string(path.encode()))

    def _read(self, path: str) -> Any:
        """The value at `path` in the file as it was opened, with the containers that are known."""
        made = self._listed(lib.asdfx_flatten, path)
        if made is None:
            return ABSENT
        values, nodes, source = made.values, made.nodes, self.source
        is_root = type(values[0]) is dict and not path.strip("/ ")
        if made.tagged or is_root:
            standard = standard_of(source.pointer, source.path)
            of_containers, of_strings = Origin(standard, source), Origin(standard)
            for place in made.tagged:
                if isinstance(value := values[place], TaggedStr):
                    value._origin = of_strings
                elif isinstance(value, Tagged):
                    value._origin, value._node = of_containers, nodes[place]
        if not made.containers:
            return values[0]
        memory = self.memory or Memory(source)
        if is_root:
            values[0] = root = TaggedDict()
            root._origin, root._node = Origin(standard, source, memory), nodes[0]
        top = made.fill(memory.containers)
        if is_root and top is root:
            self._root = top
            del made.containers[0]
        memory.remember({nodes[place]: values[place] for place, _, _ in made.containers})
        self._tops[nodes[0]] = None
        self.memory = memory
        self.settled.clear()
        return top


def _follow(value: Any, steps: list[Step]) -> tuple[Any, Any, int]:
    """The value that `steps` lead to or `ABSENT`, the last one found, and the steps up to that."""
    for taken, step in enumerate(steps):
        if (key := step.key_in(value)) is ABSENT:
            return ABSENT, value, taken
        value = value[key]
    return value, value, len(steps)


def _described(value: Any) -> str:
    return "an array" if isinstance(value, Array) else f"a value of type {type(value).__name__}"
