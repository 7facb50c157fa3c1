"""The corpus of real files, which is expected in a folder named shared beside the checkout."""

import json
import os
import shutil
import sys
import warnings
from pathlib import Path

import asdf
import numpy as np
import pytest
from binding import File, library
from conftest import Installation, run_command
from samples import assert_same, blocks_of, outline, with_answers

SHARED = Path(os.environ.get("ASDF_SHARED", Path(__file__).parent.parent.parent / "shared"))
CORPUS = SHARED / "corpus"
FILES = [path.relative_to(CORPUS) for path in with_answers(CORPUS)]
MISSIONS = ("roman", "rdm", "jwst", "stcal", "stdatamodels")
OBSERVED = [path for path in FILES if any(mission in path.name for mission in MISSIONS)]
KEY = "added_by_the_test"


def saved_copy(folder, flags=0):
    """A copy of the corpus in which each file has got a key and has been saved in place."""
    shutil.copytree(CORPUS, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    for name in FILES:
        file = File(folder / name, emitter={"flags": flags})
        file.set(KEY, "text that moves every block").save(folder / name)
        file.close()
    return folder


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return saved_copy(tmp_path_factory.mktemp("saved"))


def assert_all_right(folder):
    so = Installation(Path(os.environ["ASDF_PREFIX"])).libdir / "libasdf.so"
    printed = run_command(sys.executable, SHARED / "check_corpus.py", so, folder).stdout
    assert f"{len(FILES)} of {len(FILES)} files right" in printed


def test_all_files_are_read_right():
    assert_all_right(CORPUS)


def test_all_are_right_after_a_save_that_leaves_asdf_library_alone(tmp_path):
    assert_all_right(saved_copy(tmp_path, library().ASDF_EMITTER_OPT_NO_EMIT_ASDF_LIBRARY))


def test_all_but_asdf_library_is_right_after_a_default_save(saved):
    for name in FILES:
        path = saved / name.with_suffix(".expected.json")
        answers = json.loads(path.read_text())
        kept = [s for s in answers["scalars"] if not s["path"].startswith("asdf_library/")]
        kept.append({"path": KEY, "type": "string", "value": "text that moves every block"})
        path.write_text(json.dumps(answers | {"scalars": kept}))
    assert_all_right(saved)


def plain(node, seen):
    """Python asdf's tree as data that compares. Arrays are their type, shape, mask and bytes."""
    if isinstance(node, np.ndarray | asdf.tags.core.NDArrayType):
        node = node[...] if node.shape else np.asarray(node)
        return str(node.dtype), node.shape, np.asarray(node).tobytes(), repr(np.ma.getmask(node))
    if not isinstance(node, dict | list):
        return getattr(node, "_tag", None), repr(node)
    if id(node) in seen:
        return seen[id(node)][0]
    seen[id(node)] = len(seen), node
    items = node.items() if isinstance(node, dict) else enumerate(node)
    return getattr(node, "_tag", None), [(key, plain(value, seen)) for key, value in items]


def keep_only_core_types(config):
    for package in {extension.package_name for extension in config.extensions}:
        if package.replace("_", "-") not in ("asdf", "asdf-compression"):
            config.remove_extension(package=package)


def seen_by_python(path, **options):
    """None if Python asdf cannot read it. Only the core types are converted."""
    with asdf.config_context() as config, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        keep_only_core_types(config)
        try:
            with asdf.open(path, lazy_load=False, memmap=False, **options) as file:
                tree = {k: v for k, v in file.tree.items() if k not in ("asdf_library", KEY)}
                return plain(tree, {})
        except Exception:
            return None


def test_python_asdf_sees_the_same_in_each_saved_file(saved):
    compared = 0
    for name in FILES:
        for options in {"validate_checksums": True}, {}:
            if (before := seen_by_python(CORPUS / name, **options)) is not None:
                assert seen_by_python(saved / name, **options) == before, name
                compared += 1
                break
    assert compared > 0.9 * len(FILES)


@pytest.mark.parametrize("name", FILES, ids=str)
def test_tags_spellings_and_blocks_are_as_they_were(saved, name):
    # Some of libasdf's own files have no tree, or directives that PyYAML refuses.
    if name.parts[0] != "libasdf":
        before = outline(CORPUS / name, ["asdf_library"])
        assert outline(saved / name, ["asdf_library", KEY]) == before
    assert blocks_of(saved / name) == blocks_of(CORPUS / name)


def test_tiles_of_roman_and_jwst_files_have_python_asdfs_values():
    choose, compared = np.random.default_rng(1), 0
    for name in OBSERVED:
        answers = json.loads((CORPUS / name).with_suffix(".expected.json").read_text())
        file = File(CORPUS / name)
        with asdf.config_context() as config, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            keep_only_core_types(config)
            tree = asdf.open(CORPUS / name, lazy_load=False, memmap=False).tree
        for path in (array["path"] for array in answers["arrays"] if array["shape"]):
            whole = tree
            for key in path.split("/"):
                whole = whole[int(key) if isinstance(whole, list) else key]
            whole = np.asarray(whole)
            for _ in range(5):
                ends = [
                    sorted(choose.choice(n + 1, 2, replace=n == 0).tolist()) for n in whole.shape
                ]
                origin, shape = [low for low, _ in ends], [high - low for low, high in ends]
                tile = whole[tuple(slice(*pair) for pair in ends)]
                assert_same(file.read(path, None, origin, shape), tile)
                if whole.dtype.kind in "iuf":
                    assert_same(file.read(path, "f8", origin, shape), tile.astype("f8"))
            compared += 1
    assert compared > 100
