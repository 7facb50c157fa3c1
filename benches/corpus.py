"""Chooses what to read from a folder of real files."""

import re
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import asdf

from contestants import OURS, Field, digest_of, python_digest
from inputs import Input

NUMBER_TYPE = re.compile(r"(u?int|float)\d+")
PLAIN_KEY = re.compile(r"[\w.-]+")
SECONDS_A_FILE = 3


def listing(folder: Path, field: Field) -> Input:
    """The files that every peer reads alike, with their numeric arrays. We have no say in it."""
    files = sorted(folder.resolve().glob("*.asdf"))
    if not files:
        raise SystemExit(f"{folder} holds no .asdf file")
    peers = {name: path for name, path in field.libraries.items() if name != OURS}
    key = zlib.crc32(repr((files, peers)).encode())
    return Input(f"corpus-{key:08x}", partial(write_listing, files, field))


def write_listing(files: list[Path], field: Field, path: Path) -> None:
    argv = ["read_listed", f"list={path}"]
    peers = [command for name, command in field.library_commands(argv).items() if name != OURS]
    kept = []
    for file in files:
        try:
            tree = asdf.util.load_yaml(file, tagged=True)
            line = "\t".join([str(file), *array_paths(tree, (), set())]) + "\n"
            path.write_text(line)
            expected = python_digest(argv)
        except Exception as error:
            print(f"{file.name} is left out: Python asdf raises {error!r:.80}")
            continue
        if all(digest_of(command, SECONDS_A_FILE) == expected for command in peers):
            kept.append(line)
        else:
            print(f"{file.name} is left out: the peers do not read it alike")
    print(f"Timing {len(kept)} of {len(files)} files")
    path.write_text("".join(kept))


def array_paths(node: Any, keys: tuple[str, ...], seen: set[int]) -> Iterator[str]:
    if not isinstance(node, dict | list) or id(node) in seen:
        return
    seen.add(id(node))
    if "/core/ndarray-" in getattr(node, "_tag", ""):
        if isinstance(node, dict) and NUMBER_TYPE.fullmatch(str(node.get("datatype"))):
            yield "/".join(keys)
        return
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        if PLAIN_KEY.fullmatch(str(key)):
            yield from array_paths(child, (*keys, str(key)), seen)
