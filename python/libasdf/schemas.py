"""The schemas of installed packages. `python -m libasdf.schemas` prints their folders."""

import os
from functools import cache
from importlib.metadata import entry_points


@cache
def folders() -> tuple[str, ...]:
    """The folders that packages offer to Python asdf through `asdf.resource_mappings`."""
    mappings = (
        it for point in entry_points(group="asdf.resource_mappings") for it in point.load()()
    )
    roots = (getattr(mapping, "_root", None) for mapping in mappings)
    return tuple(dict.fromkeys(str(root) for root in roots if root and os.path.isdir(str(root))))


if __name__ == "__main__":
    print(os.pathsep.join(folders()))
