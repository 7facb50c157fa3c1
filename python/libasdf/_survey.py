"""Has the library draw and search a file as it would now be saved."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from ._draft import Draft
from ._library import CData, c_string, fail, ffi, lib
from ._tree import Tree
from ._values import listed

OVERVIEW_LINES = 20


@contextmanager
def _as_it_stands(tree: Tree) -> Iterator[CData]:
    source = tree.source
    if tree.memory is None:
        yield source.pointer
    else:
        with closing(Draft(source.path, tree.root, "input", source)) as draft:
            yield draft.pointer


def drawing(tree: Tree, path: str, depth: int | None) -> str:
    if depth is not None and depth < 1:
        raise ValueError(f"depth must be at least 1, not {depth}")
    with _as_it_stands(tree) as file:
        text = lib.asdfx_info(file, c_string(path.encode()), depth or 0) or fail(tree.source.path)
    return str(ffi.string(ffi.gc(text, lib.asdf_free)).decode())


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

    with _as_it_stands(tree) as file:
        found = listed(tree.source.path, lambda _: None, search, file, None)
    return [path.removeprefix("/") for path in found.fill({})] if found else []
