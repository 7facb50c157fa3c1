"""The event parser, from C and through `asdf events`."""

import hashlib
import zlib

import pytest
import yaml
from samples import REPORTS, block, document

SYMBOLS = {"StreamStart": "+STR", "DocumentStart": "+DOC", "MappingStart": "+MAP"}
SYMBOLS |= {"SequenceStart": "+SEQ"}
SYMBOLS |= {name.replace("Start", "End"): "-" + symbol[1:] for name, symbol in SYMBOLS.items()}
SYMBOLS |= {"Scalar": "=VAL", "Alias": "=ALI"}


def test_every_call_from_c(build, tmp_path):
    head = document(r"""list: [&a !!str "é\e", *a, '']""").replace(b"%YAML", b"# a note\n%YAML")
    stored, start, end = zlib.compress(bytes(100)), head.index(b"%YAML"), len(head)
    index = f"#ASDF BLOCK INDEX\n%YAML 1.1\n--- [{end}]\n...\n".encode()
    (tmp_path / "in.asdf").write_bytes(head + block(stored, b"zlib", 100) + index)
    printed = build("test_events.c").run(tmp_path / "in.asdf", valgrind=True).stdout
    assert printed.splitlines() == [
        "Event: ASDF_ASDF_VERSION_EVENT",
        "Event: ASDF_ASDF_VERSION_EVENT",
        "  ASDF Version: 1.0.0",
        "Event: ASDF_STANDARD_VERSION_EVENT",
        "  Standard Version: 1.6.0",
        "Event: ASDF_COMMENT_EVENT",
        "  Comment:  a note",
        "Event: ASDF_BLOCK_INDEX_EVENT",
        f"  Offsets: {end}",
        "Event: ASDF_TREE_START_EVENT",
        f"  Tree start position: {start} ({start:#x})",
        "Event: ASDF_TREE_END_EVENT",
        f"  Tree end position: {end} ({end:#x})",
        *head[start:].decode().splitlines(),
        "Event: ASDF_BLOCK_EVENT",
        f"  Header position: {end} ({end:#x})",
        f"  Data position: {end + 54} ({end + 54:#x})",
        f"  Allocated size: {len(stored)} ({len(stored):#x})",
        f"  Used size: {len(stored)} ({len(stored):#x})",
        "  Data size: 100 (0x64)",
        "  Compression: zlib",
        f"  Checksum: {hashlib.md5(stored).hexdigest()}",
        "Event: ASDF_END_EVENT",
    ]


@pytest.mark.parametrize("name", ["crlf", "merge_keys", "recursive_alias", "structured_nested"])
def test_steps_are_those_of_pyyaml(program, name):
    content = (REPORTS / f"{name}.asdf").read_bytes()
    wanted = []
    for step in yaml.parse(content[: content.index(b"\n...") + 1]):
        details = {
            "Type": SYMBOLS[type(step).__name__.removesuffix("Event")],
            "Tag": getattr(step, "tag", None),
            "Value": getattr(step, "value", None),
        }
        wanted += [f"  {label}: {detail}" for label, detail in details.items() if detail]
    lines = program("events", "-v", REPORTS / f"{name}.asdf").stdout.splitlines()
    assert [line for line in lines if line.startswith(("  Type", "  Tag", "  Value"))] == wanted
    assert "YAML_EVENT" not in program("events", "--no-yaml", REPORTS / f"{name}.asdf").stdout


def test_a_stale_index_is_not_reported(program):
    assert "INDEX" in program("events", REPORTS / "masked_blocks.asdf").stdout
    assert "INDEX" not in program("events", REPORTS / "stale_index.asdf").stdout
