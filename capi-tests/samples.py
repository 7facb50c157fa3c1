"""Makes and takes apart ASDF files without libasdf, and asks Python asdf what they hold."""

import hashlib
import math
import struct
import warnings
from pathlib import Path
from typing import NamedTuple

import asdf
import numpy as np
import yaml

REPORTS = Path(__file__).parent.parent / "tests/data/reports"
MAGIC = b"\xd3BLK"
HEADER = struct.Struct(">4sHI4sQQQ16s")


def with_answers(folder):
    """The files under `folder` that have their right values beside them."""
    found = sorted(folder.rglob("*.expected.json"))
    assert found, f"{folder} has no samples"
    return [path.with_name(path.name.replace(".expected.json", ".asdf")) for path in found]


def document(body, *blocks, standard="1.6.0"):
    """A file whose root mapping is the YAML `body`. `!array` stands for an array's tag."""
    tag = "!core/ndarray-1.1.0" if standard == "1.6.0" else "!core/ndarray-1.0.0"
    head = f"#ASDF 1.0.0\n#ASDF_STANDARD {standard}\n%YAML 1.1\n%TAG ! tag:stsci.edu:asdf/\n"
    text = f"{head}--- !core/asdf-1.1.0\n{body.replace('!array', tag).strip()}\n...\n"
    return text.encode() + b"".join(blocks)


def stored_in(source, shape, datatype="uint8", more=""):
    """The YAML of an array in a block."""
    layout = f"datatype: {datatype}, byteorder: little, shape: {shape}"
    return f"!array {{source: {source}, {layout}{more and ', '}{more}}}"


def block(stored, compression=b"", size=None, flags=0):
    sizes = (0, 0, 0) if flags else (len(stored), len(stored), size or len(stored))
    checksum = b"" if flags else hashlib.md5(stored).digest()
    return HEADER.pack(MAGIC, 48, flags, compression, *sizes, checksum) + stored


class Block(NamedTuple):
    flags: int
    compression: bytes
    checksum: bytes
    stored: bytes


def blocks_of(path):
    content, found = Path(path).read_bytes(), []
    at = content.find(MAGIC)
    while at >= 0 and content.startswith(MAGIC, at):
        _, length, flags, name, allocated, used, _, checksum = HEADER.unpack_from(content, at)
        start = at + 6 + length
        stored = content[start:] if flags else content[start : start + used]
        found.append(Block(flags, name.rstrip(b"\0"), checksum, stored))
        at = -1 if flags else start + allocated
    return found


def python_tree(path):
    """The tree as Python asdf reads it, with schemas and checksums validated and no warning."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with asdf.open(path, lazy_load=False, memmap=False, validate_checksums=True) as file:
            file.validate()
            return dict(file.tree)


def native(array):
    """The elements as libasdf delivers them: packed, in row-major and host byte order."""
    array = np.asarray(array)
    return array.astype(array.dtype.newbyteorder("="), order="C")


def assert_same(got, wanted):
    got, wanted = native(got), native(wanted)
    assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape)
    if got.dtype.kind in "fc":
        # YAML has only one NaN, and readers differ on its sign.
        got, wanted = (array.reshape(-1).view(array.real.dtype) for array in (got, wanted))
        got[np.isnan(got)] = wanted[np.isnan(wanted)] = np.nan
    assert got.tobytes() == wanted.tobytes(), f"{got} is not {wanted}"


def outline(path, without=()):
    """The YAML as a flat list: tags, spellings, order and sharing, less some keys of the root."""
    content = Path(path).read_bytes()
    start = content.index(b"%YAML")
    root = yaml.compose(content[start : content.index(b"\n...", start) + 1], yaml.CSafeLoader)
    if isinstance(root, yaml.MappingNode):
        root.value = [entry for entry in root.value if entry[0].value not in without]
    lines, seen, stack = [], {}, [root]
    while stack:
        node = stack.pop()
        if isinstance(node, yaml.ScalarNode):
            lines.append((node.tag, node.value))
        elif id(node) in seen:
            lines.append(("alias", seen[id(node)]))
        else:
            seen[id(node)] = len(lines)
            lines.append((node.tag, len(node.value)))
            is_mapping = isinstance(node, yaml.MappingNode)
            stack += reversed(
                [n for pair in node.value for n in pair] if is_mapping else node.value
            )
    return lines


def check_answers(file, answers, without=None):
    """Holds an open `binding.File` against the content of an `.expected.json`, less one key."""
    for wanted in answers["arrays"]:
        array = file.read(wanted["path"])
        assert (list(array.shape), array.itemsize) == (wanted["shape"], wanted["itemsize"]), wanted
        assert hashlib.sha256(array.tobytes()).hexdigest() == wanted["sha256"], wanted
    for wanted in answers["scalars"]:
        if wanted["path"].split("/")[0] == without:
            continue
        got, value = file.scalar(wanted["path"], wanted["type"]), wanted["value"]
        if wanted["type"] == "float" and math.isnan(value := float(value)):
            assert math.isnan(got), wanted
        else:
            assert got == value, wanted
