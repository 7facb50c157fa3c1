"""A file as it would now be saved, for the library to draw, search and read."""

from ._draft import Draft
from ._inputs import Input
from ._library import CData, c_string, ffi, lib, taken
from ._source import Source
from ._tree import Tree
from ._values import listed

OVERVIEW_LINES = 20


class _Unsaved(Input):
    borrows_arrays = True

    def __init__(self, tree: Tree) -> None:
        self.name = tree.source.path
        self._draft = Draft(self.name, tree.root, "input", tree.source)

    def open(self) -> CData:
        return self._draft.pointer

    def __getstate__(self) -> object:
        raise TypeError(f"{self.name}: another process cannot see changes; save and open it again")


def as_it_stands(tree: Tree) -> Source:
    """The file with the changes that were made to its values."""
    if not tree.is_changed():
        return tree.source
    return Source(_Unsaved(tree))


def drawing(tree: Tree, path: str, depth: int | None) -> str:
    if depth is not None and depth < 1:
        raise ValueError(f"depth must be at least 1, not {depth}")
    source = as_it_stands(tree)
    text = lib.asdfx_info(source.pointer, c_string(path.encode()), depth or 0)
    return taken(text, source.path)


def overview(tree: Tree) -> str:
    """A line for each of the root's first keys, each after a line end."""
    try:
        lines = drawing(tree, "", 1).splitlines()[1:]
    except (OSError, TypeError, ValueError) as error:
        return f"\n{error}"
    if len(lines) > OVERVIEW_LINES:
        lines[OVERVIEW_LINES - 1 :] = [f"└─and {len(lines) - OVERVIEW_LINES + 1} more"]
    return "".join(f"\n{line}" for line in lines)


def matching_paths(tree: Tree, patterns: list[str | None], ignore_case: bool) -> list[str]:
    texts = [ffi.NULL if it is None else c_string(it.encode()) for it in patterns]

    def search(file: CData, _: None, out: CData) -> int:
        return int(lib.asdfx_search(file, *texts, ignore_case, out))

    source = as_it_stands(tree)
    found = listed(source.path, lambda _: None, search, source.pointer, None)
    return [path.removeprefix("/") for path in found.fill({})] if found else []
