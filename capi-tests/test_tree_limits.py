"""The host program outlives deep trees, large trees and odd calls."""

import resource

import pytest
from samples import document

COUNT = 150_000
LARGE = {
    "list": lambda: "a:\n" + "- 1\n" * COUNT,
    "keys": lambda: "a:\n" + "".join(f"  k{n}: &a{n} !t{n} x\n" for n in range(COUNT // 4)),
    "comments": lambda: "a:\n" + "- 1 # one\n" * (COUNT // 4),
    "text": lambda: "a: >\n" + f"  {'word ' * 200}\n" * 2000,
}


def test_added_calls_and_messages(build, tmp_path):
    done = build("tree_extra.c").run(valgrind=True, cwd=tmp_path)
    assert "missing.asdf: No such file" in done.stderr


@pytest.mark.parametrize("nested", ["[" * 999 + "]" * 999, "\n" + "- " * 999 + "x # deep"], ids=len)
def test_the_deepest_tree_needs_only_a_small_stack(build, tmp_path, nested):
    (tmp_path / "a.asdf").write_bytes(document(f"a: {nested}"))
    assert build("tree_memory.c", "-pthread").run(tmp_path / "a.asdf").stdout == "done\n"


@pytest.mark.parametrize("kind", LARGE)
def test_a_lack_of_memory_is_an_error(build, tmp_path, kind):
    (tmp_path / "a.asdf").write_bytes(document(LARGE[kind]()))
    steps = []
    while "done" not in steps:
        cap = (8 + 4 * len(steps)) << 20
        assert cap < 200 << 20, steps

        def limit(cap=cap):
            resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))

        options = {"preexec_fn": limit, "env": {"ASDF_NUM_THREADS": 1}}
        steps += (
            build("tree_memory.c", "-pthread").run(tmp_path / "a.asdf", **options).stdout.split()
        )
    assert len(steps) > 1
