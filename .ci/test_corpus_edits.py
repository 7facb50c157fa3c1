"""The same seeded edits of every corpus file through C, Python and the program.

Python asdf, with its installed converters and validation, must see those edits and no other change,
and must give no warning that it did not give for the input. `ASDF_SEED` chooses other edits.
"""

import hashlib
import os
import random
import shutil
import warnings
from typing import Any, NamedTuple

import asdf
import libasdf
import numpy as np
import pytest
import yaml
from asdf.tagged import Tagged, TaggedString, tag_object
from binding import File, ffi
from conftest import run_command
from test_corpus import CORPUS, FILES

SEED = os.environ.get("ASDF_SEED", "1")
VALUES = [7, -(2**40), 2.5, 1e-30, True, None, "text", "yes", "1e5", "a: b # c", "é\n", ""]
# Others that the schemas of these tags allow.
OTHER_TEXTS = {"unit/unit": "km", "time/time": "2026-01-31T12:00:00.000"}
# The standard gives these their form.
RESERVED = ("asdf_library", "history", "wcs", "fits", "data")
GONE = object()
# Python asdf cannot read these, or their blocks. Every way must then write the same bytes.
UNREADABLE = (
    "255-no-",
    "255-padding",
    "abacus_",
    "asdfjl_chunking",
    "blsc_many",
    "custom-tag-handle",
    "ndarray-out",
    "parse-minimal-empty",
    "parse-unsupported",
)


class Edit(NamedTuple):
    keys: tuple[Any, ...]
    value: Any

    @property
    def path(self):
        return "/".join(f"[{key}]" if isinstance(key, int) else f"'{key}'" for key in self.keys)


def tag_of(node):
    return (node._tag or "") if isinstance(node, Tagged) else ""


def is_array(node):
    return "core/ndarray" in tag_of(node) or (isinstance(node, dict) and "source" in node)


def children(node):
    return node.items() if isinstance(node, dict) else enumerate(node)


def places(tree):
    """The keys to each value outside arrays, the value, and whether no schema speaks of it."""
    found, seen = [((), tree, True)], {id(tree)}
    for keys, node, is_free in found:
        if not isinstance(node, dict | list) or is_array(node) or "core/integer" in tag_of(node):
            continue
        for key, child in children(node):
            is_named = isinstance(node, list) or (type(key) is str and key and "'" not in key)
            if is_named and id(child) not in seen and key != "asdf_library":
                seen.update([id(child)] * isinstance(child, dict | list))
                is_open = is_free and (not tag_of(node) if keys else key not in RESERVED)
                found.append(((*keys, key), child, is_open))
    return found


def chosen_edits(tree, choose, has_merges):
    """Edits of which none lies within another."""
    found = places(tree)
    free = [(keys, node) for keys, node, is_free in found if is_free]
    # A change to what `<<` draws on shows elsewhere in C, but not in Python's dicts.
    open_ = [(k, n) for k, n in free if not k or not (tag_of(n) or is_array(n) or has_merges)]
    free = [] if has_merges else free[1:]
    kinds = [
        [
            Edit((*k, "added", "key"), choose.choice(VALUES))
            for k, n in open_
            if isinstance(n, dict)
        ],
        [
            Edit((*k, "ramp"), np.arange(5))
            for k, n in open_
            if isinstance(n, dict) and choose.random() < 0.3
        ],
        [Edit((*k, len(n)), choose.choice(VALUES)) for k, n in open_ if isinstance(n, list)],
        [
            Edit(k, choose.choice(VALUES))
            for k, n in free
            if not isinstance(n, TaggedString | complex)
        ],
        [Edit(k, GONE) for k, _ in free if isinstance(k[-1], str)],
        # Under a schema, a tagged string gets another that it allows, or itself without the tag.
        [
            Edit(
                k,
                next(
                    (new for tag, new in OTHER_TEXTS.items() if is_free and tag in n._tag), str(n)
                ),
            )
            for k, n, is_free in found
            if isinstance(n, TaggedString) and "core/complex" not in n._tag
        ],
        [
            Edit(k, n)
            for k, n, _ in found
            if type(n) in (str, int, bool) and (type(n) is not int or abs(n) < 2**62)
        ],
    ]
    edits = []
    for edit in (choose.choice(kind) for kind in kinds if kind):
        if not any(all(a == b for a, b in zip(edit.keys, it.keys, strict=False)) for it in edits):
            edits.append(edit)
    return edits


def by_python_asdf(tree, edits):
    for keys, value in edits:
        node = tree
        for key in keys[:-1]:
            node = node.setdefault(key, {}) if isinstance(node, dict) else node[key]
        old = dict(children(node)).get(keys[-1])
        if value is GONE:
            del node[keys[-1]]
        elif keys[-1] == len(node) and isinstance(node, list):
            node.append(value)
        else:
            node[keys[-1]] = tag_object(old._tag, value) if isinstance(old, TaggedString) else value


def remove_by_c(file, edit):
    parent = file.lib.asdf_get_value(file.handle, Edit(edit.keys[:-1], None).path.encode())
    removed = file.lib.asdf_mapping_pop(
        ffi.cast("asdf_mapping_t *", parent), edit.keys[-1].encode()
    )
    assert removed
    file.lib.asdf_value_destroy(removed)
    file.lib.asdf_value_destroy(parent)


def by_c(path, edits):
    file = File(path)
    for edit in edits:
        where, value = edit.path.encode(), edit.value
        setter = {bool: "bool", int: "int64", float: "double"}.get(type(value))
        if value is GONE:
            remove_by_c(file, edit)
        elif value is None:
            file.check(file.lib.asdf_set_null(file.handle, where))
        elif setter:
            file.check(getattr(file.lib, f"asdf_set_{setter}")(file.handle, where, value))
        else:
            file.set(edit.path, value)
    file.save(path)
    file.close()


def by_python(path, edits):
    with libasdf.open(path) as file:
        for edit in edits:
            if edit.value is GONE:
                del file[edit.path]
            else:
                file[edit.path] = edit.value
        file.save()


def by_python_write(path, edits):
    tree = libasdf.open(path).tree
    by_python_asdf(tree, edits)
    libasdf.write(path, tree)


def by_program(path, edits):
    program = os.path.join(os.environ["ASDF_PREFIX"], "bin/asdf")
    for edit in edits:
        if edit.value is GONE:
            run_command(program, "remove", "--force", path, edit.path)
        elif isinstance(edit.value, str):
            run_command(program, "set", "--force", "--string", path, edit.path, "--", edit.value)
        elif isinstance(edit.value, np.ndarray):
            text = f"!core/ndarray-1.1.0 {edit.value.tolist()}"
            run_command(program, "set", path, edit.path, text)
        else:
            text = yaml.safe_dump(edit.value).removesuffix("...\n")
            run_command(program, "set", "--force", path, edit.path, "--", text)


def described(node, file, seen):
    """A tagged tree as data that compares, with its sharing and the elements of its arrays."""
    if not isinstance(node, dict | list | np.ndarray):
        return tag_of(node), repr(sorted(map(repr, node)) if isinstance(node, set) else node)
    if id(node) in seen:
        return seen[id(node)][0]
    seen[id(node)] = len(seen), node
    if isinstance(node, np.ndarray) or "core/ndarray" in tag_of(node):
        array = asdf.yamlutil.tagged_tree_to_custom_tree(node, file)
        others = (
            node.keys() - {"source", "data", "datatype", "shape", "byteorder"}
            if isinstance(node, dict)
            else set()
        )
        digest = hashlib.sha256(np.asarray(array).tobytes()).hexdigest()
        return str(array.dtype), array.shape, digest, repr(np.ma.getmask(array)), others
    entries = [(key, child) for key, child in children(node) if key != "asdf_library"]
    return tag_of(node), [(key, described(child, file, seen)) for key, child in entries]


def complaints(path):
    """What Python asdf warns of or raises as it validates the file and converts all of it."""
    found = set()
    for options in {"validate_checksums": True}, {}:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                asdf.open(path, lazy_load=False, memmap=False, **options).close()
            except Exception as error:
                found.add((type(error).__name__, bool(options)))
                continue
        found |= {str(it.message).replace(path.as_uri(), "") for it in caught}
        break
    return found


def raw(path):
    with asdf.config_context() as config:
        config.validate_on_read = config.legacy_fill_schema_defaults = False
        return asdf.open(path, lazy_load=False, memmap=False, _force_raw_types=True)


WAYS = (by_c, by_python, by_python_write, by_program)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A copy of the corpus, since files name their neighbours."""
    return shutil.copytree(
        CORPUS, tmp_path_factory.mktemp("edits") / "corpus", copy_function=shutil.copyfile
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", FILES, ids=str)
def test_python_asdf_sees_the_edits_and_nothing_else(folder, name):
    source, choose = CORPUS / name, random.Random(f"{SEED} {name}")
    try:
        with raw(source) as file:
            edits = chosen_edits(file.tree, choose, b"<<:" in source.read_bytes())
            described(file.tree, file, {})
            by_python_asdf(file.tree, edits)
            wanted = described(file.tree, file, {})
    except Exception:
        assert name.stem.startswith(UNREADABLE)
        edits, wanted = [Edit(("added",), "text")], None
    allowed, checked = complaints(source), set()
    for way in WAYS:
        path = shutil.copyfile(source, folder / name)
        way(path, edits)
        if (content := hashlib.sha256(path.read_bytes()).digest()) not in checked:
            checked.add(content)
            assert complaints(path) <= allowed, (way.__name__, edits)
            if wanted is None:
                assert len(checked) == 1 and libasdf.open(path)["added"] == "text", way.__name__
                continue
            with raw(path) as file:
                assert described(file.tree, file, {}) == wanted, (way.__name__, edits)
    shutil.copyfile(source, folder / name)
