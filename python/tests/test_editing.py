"""Changing a file: what was not touched stays as it is stored."""

import copy
import datetime
import gc
import pickle
import random
import shutil
from collections import OrderedDict

import asdf
import libasdf
import numpy as np
import pytest
from astropy import units
from astropy.time import Time
from support import CASES, assert_same, saved, strictly, typed, yaml_of

NOTES = """\
# The night's settings.
meta:
  mode: 0x1F # from the manual
  gain: 1.50
  'quoted': "yes"
  when: 2026-01-31 12:00:00.1234567
  unit: !unit/unit-1.0.0 m
filters:
# The usual one.
- F062
- F087 # broken
- F106
base: &base {a: 1, b: 0b11}
same: *base
derived: {<<: *base, c: 3}
1: one
true: also one
"""


def by_save(path, edit):
    with libasdf.open(path) as file:
        edit(file.tree)
        file.save()


def by_write(copy_of):
    def way(path, edit):
        tree = copy_of(libasdf.open(path).tree)
        edit(tree)
        libasdf.write(path, tree)

    return way


def by_shallow_copy(path, edit):
    with libasdf.open(path) as file:
        tree = dict(file.tree)
        edit(tree)
        libasdf.write(path, tree)


WAYS = pytest.mark.parametrize(
    "way",
    [by_save, by_shallow_copy, *map(by_write, (lambda it: it, copy.deepcopy, lambda it: it | {}))],
    ids=["save", "dict", "write", "deepcopy", "or"],
)


def edited(tmp_path, edit, way=by_save):
    """The YAML after the edit, and that after a save with none."""
    by_save(path := typed(tmp_path, NOTES), lambda tree: None)
    before = yaml_of(path)
    way(path, edit)
    return yaml_of(path), before


def test_a_save_keeps_spellings_anchors_and_comments(tmp_path):
    after, _ = edited(tmp_path, lambda tree: None)
    assert [line.split() for line in after.splitlines()] == [
        line.split() for line in NOTES.splitlines()
    ]


@WAYS
def test_only_the_edit_changes(tmp_path, way):
    after, before = edited(tmp_path, lambda tree: tree["meta"].update(gain=2, unit="km"), way)
    assert after == before.replace("1.50", "2").replace("1.0.0 m", "1.0.0 km")


@pytest.mark.parametrize(
    ("edit", "lines"),
    [
        (lambda it: it.pop(0), ["- F087 # broken", "- F106"]),
        (list.reverse, ["- F106", "- F087 # broken", "# The usual one.", "- F062"]),
        (
            lambda it: it.insert(1, 5),
            ["# The usual one.", "- F062", "- 5", "- F087 # broken", "- F106"],
        ),
        (lambda it: it.__setitem__(1, 5), ["# The usual one.", "- F062", "- 5 # broken", "- F106"]),
    ],
)
def test_comments_follow_the_items_of_a_list(tmp_path, edit, lines):
    after, _ = edited(tmp_path, lambda tree: edit(tree["filters"]))
    got = after.partition("filters:\n")[2].partition("base:")[0]
    assert [" ".join(line.split()) for line in got.splitlines()] == lines


@pytest.mark.parametrize(
    ("edit", "keeps_merge"),
    [
        (lambda tree: tree["derived"].update(a=5), True),
        (lambda tree: tree["base"].update(a=5), True),
        (lambda tree: tree["base"].update(z=5), False),
        (lambda tree: tree["derived"].pop("a"), False),
        (lambda tree: tree.pop("base"), True),
    ],
)
def test_a_merging_mapping_is_saved_as_python_shows_it(tmp_path, edit, keeps_merge):
    with libasdf.open(path := typed(tmp_path, NOTES)) as file:
        edit(file.tree)
        file.save()
        theirs = strictly(path)
        assert (theirs["derived"], theirs["same"]) == (file["derived"], file["same"])
    assert ("<<" in yaml_of(path)) == keeps_merge


def test_a_value_is_the_same_object_by_every_path(tmp_path):
    path = typed(tmp_path, "a: {b: &b {c: [1], no: 2}, 3: x}\nd: [*b]\ne: !core/ndarray-1.1.0 [1]")
    paths = ["a", "a/b", "a/b/c", "d", "d/0", "d/-1/c", "", "e"]
    for seed in range(30):
        file = libasdf.open(path)
        got = {name: file[name] for name in random.Random(seed).sample(paths, len(paths))}
        assert got["a"]["b"] is got["a/b"] is got["d/0"] is got["d"][0] is got[""]["a"]["b"]
        assert got["a/b/c"] is got["d/-1/c"] is file["/a/'b'/c"] and got["e"] is file.tree["e"]
        assert (file["a/b/no"], file["a/3"], file["e/0"]) == (2, "x", 1)


def test_reads_see_changes_made_in_place(tmp_path):
    file = libasdf.open(path := typed(tmp_path, "meta: {t: 1, u: [1]}"))
    assert file["meta/t"] == 1
    file["meta"]["t"] = 2
    del file["meta"]["u"]
    assert file["meta/t"] == 2 and "meta/u" not in file and "meta/u/0" not in file
    libasdf.write(path, file.tree)
    assert strictly(path)["meta"] == {"t": 2}


def test_a_name_finds_an_hdu_wherever_it_has_moved(tmp_path):
    file = libasdf.open(typed(tmp_path, "hdus: [{header: {}}, {header: {EXTNAME: SCI}}]"))
    file["hdus"].reverse()
    file["hdus/SCI/header/GAIN"] = 2
    assert file["hdus/sci/header"] is file["hdus/0/header"] and file["hdus/0/header/GAIN"] == 2


def test_sets_and_deletes_by_path(tmp_path):
    path = saved(tmp_path, {"list": [1, 2], "data": np.arange(3), "a/b": 1, 4: "four"})
    with libasdf.open(path) as file:
        file["list/-1"], file["list/2"], file["x/y/7"], file["x/'7'"] = 5, 6, "number", "text"
        file["a/b"], file[4], file["x/'u/v'"] = 2, "vier", np.ones(2)
        del file["list/0"], file["data"]
        for bad, error in [("list/9", IndexError), ("list/0/a", TypeError), ("x[1]", KeyError)]:
            with pytest.raises(error, match="cannot set"):
                file[bad] = 0
        with pytest.raises(KeyError):
            del file["x/absent"]
        file.save(tmp_path / "other.asdf")
        file["again"] = True
        file.save()
        file.save()
    with pytest.raises(ValueError, match="closed"):
        file["a"] = 1
    theirs = strictly(path)
    assert theirs["x"].pop("u/v").tolist() == [1, 1] and theirs["again"]
    assert theirs["x"] == {"y": {7: "number"}, "7": "text"} and "data" not in theirs
    assert (theirs["list"], theirs["a/b"], theirs[4]) == ([5, 6], 2, "vier")
    assert (
        "again" not in strictly(tmp_path / "other.asdf")
        and path.read_bytes().count(b"\xd3BLK") == 1
    )


@WAYS
def test_an_old_standard_stays(tmp_path, way):
    path = shutil.copyfile(CASES / "old_standard_quantity.asdf", tmp_path / "old.asdf")
    before = strictly(path)
    way(path, lambda tree: tree.update(added=3 * units.s))
    after = strictly(path)
    assert after["added"] == 3 * units.s
    for key in before.keys() - {"asdf_library", "history"}:
        assert type(after[key]) is type(before[key]) and np.all(after[key] == before[key])
    assert {units.Quantity, Time} <= set(map(type, before.values()))


@pytest.mark.parametrize("closes", [False, True])
def test_subtrees_of_an_old_file_keep_their_meaning_in_a_new_one(tmp_path, closes):
    before = strictly(source := CASES / "old_standard_quantity.asdf")
    file = libasdf.open(source)
    for key in before.keys() - {"asdf_library", "history"}:
        tree = {"a": [file[key]], "half": np.ones(1, "f4")}
        if closes:
            tree = pickle.loads(pickle.dumps(tree))
        libasdf.write(tmp_path / "new.asdf", tree)
        got = strictly(tmp_path / "new.asdf")["a"][0]
        assert type(got) is type(before[key]) and np.all(got == before[key])


def block_at(path, where):
    with asdf.open(path, ignore_unrecognized_tag=True, ignore_missing_extensions=True) as file:
        return bytes(file._blocks.blocks[libasdf.open(path)[where]].data)


@WAYS
def test_a_block_that_an_extension_numbers_stays(tmp_path, way):
    path = shutil.copyfile(CASES / "extension_block.asdf", tmp_path / "blocks.asdf")
    before = block_at(path, "a/block")
    way(path, lambda tree: tree.update(first=np.arange(4)))
    assert block_at(path, "a/block") == before


def test_such_a_block_follows_its_subtree_or_the_write_is_refused(tmp_path):
    source, out = CASES / "extension_block.asdf", tmp_path / "new.asdf"
    libasdf.write(out, {"first": np.arange(4), "moved": libasdf.open(source)["a"]})
    assert block_at(out, "moved/block") == block_at(source, "a/block")
    with libasdf.open(saved(tmp_path, {n: np.arange(n) for n in range(1, 9)})) as file:
        file["moved"] = libasdf.open(source)["a"]
        with pytest.raises(libasdf.Error, match="/a may name block"):
            file.save()


@pytest.mark.parametrize("is_new", [False, True])
def test_arrays_keep_their_shared_block_and_their_other_keys(tmp_path, is_new):
    data = np.arange(100)
    with asdf.config_context() as config:
        config.default_array_save_base = True
        path = saved(tmp_path, {"odd": data[1::2], "even": data[::2]}, all_array_compression="zlib")
    path.write_bytes(path.read_bytes().replace(b"  source: 0\n", b"  source: 0\n  note: kept\n", 1))
    with libasdf.open(path) as file:
        libasdf.write(path, {"x": [file["odd"], file["even"]]} if is_new else file.tree | {"n": 1})
    assert path.read_bytes().count(b"\xd3BLK") == 1 and "note: kept" in yaml_of(path)
    assert_same(strictly(path)["x"][0] if is_new else strictly(path)["odd"], data[1::2])


def test_a_subtree_keeps_its_spelling_and_takes_its_edits_in_a_new_tree(tmp_path):
    with libasdf.open(typed(tmp_path, NOTES)) as file:
        file["meta"]["gain"] = 3
        libasdf.write(tmp_path / "new.asdf", {"copy": {"of": file["meta"]}})
    text = yaml_of(tmp_path / "new.asdf")
    assert "mode: 0x1F" in text and "from the manual" in text and "gain: 3" in text
    assert "night" not in text and "filters" not in text


def test_compression_is_kept_for_a_replaced_array_or_chosen_for_all(tmp_path):
    path = saved(tmp_path, {"a": np.zeros(99), "b": np.ones(99)}, all_array_compression="lz4")
    with libasdf.open(path) as file:
        file["a"], file["c"] = file["a"] + 2, np.ones(3)
        for compression, wanted in [
            ("input", ["lz4", "lz4", None]),
            ("zlib", ["zlib"] * 3),
            ("input", ["zlib"] * 3),
        ]:
            file.save(compression=compression)
            with asdf.open(path, validate_checksums=True) as theirs:
                assert [theirs.get_array_compression(theirs[key]) for key in "abc"] == wanted
                assert theirs["a"][0] == 2


@pytest.mark.parametrize("is_new", [False, True])
def test_damaged_bytes_get_no_new_checksum(tmp_path, is_new):
    path = saved(tmp_path, {"data": np.full(64, 7, "u1")})
    path.write_bytes(path.read_bytes().replace(b"\7" * 64, b"\7" * 63 + b"\6"))
    with libasdf.open(path) as file:
        tree = {"x": file["data"]} if is_new else file.tree
        with pytest.raises(libasdf.Error, match="checksum"):
            libasdf.write(tmp_path / "out.asdf", tree, "zlib")
        libasdf.write(tmp_path / "out.asdf", tree)
    with pytest.raises(ValueError, match="checksum"):
        strictly(tmp_path / "out.asdf")


def test_a_damaged_column_gets_no_new_checksum(tmp_path):
    path = saved(tmp_path, {"data": np.array([(b"Vega", 7)], "S4,i4")})
    path.write_bytes(path.read_bytes().replace(b"Vega", b"Wega"))
    for column in libasdf.open(path).table().values():
        with pytest.raises(libasdf.Error, match="checksum"):
            libasdf.write(tmp_path / "out.asdf", {"column": column})


def test_copies_keep_the_tag(tmp_path):
    file = libasdf.open(typed(tmp_path, "d: !<x:d> {a: 1}\nl: !<x:l> [1]"))
    for copy_of in (
        lambda it: it.copy(),
        copy.copy,
        copy.deepcopy,
        lambda it: pickle.loads(pickle.dumps(it)),
    ):
        assert (copy_of(file["d"]).tag, copy_of(file["l"]).tag) == ("x:d", "x:l")
    file["e"], file["m"] = file["d"] | {"b": 2}, file["l"] + [2]  # noqa: RUF005
    file.save()
    assert yaml_of(file.path).split() == (
        "d: !<x:d> {a: 1} l: !<x:l> [1] e: !<x:d> a: 1 b: 2 m: !<x:l> [1, 2]".split()
    )


def test_a_dropped_tree_lets_go_of_its_file(tmp_path):
    path = saved(tmp_path, {"meta": {"unit": units.m}, "data": np.arange(1e5)})
    gc.disable()
    try:
        with libasdf.open(path) as file:
            file.save(tmp_path / "out.asdf")
            meta = file["meta"]
        gc.enable()
        with open("/proc/self/maps") as maps:
            assert str(path) not in maps.read() and meta == {"unit": "m"}
    finally:
        gc.enable()


def some_value(choose, containers):
    return choose.choice(
        [
            *(choose.randrange(3), 0.0, -0.0, "text", None, True, b"\0", 1j, {1, "a"}),
            datetime.datetime(2026, 1, choose.randint(1, 2), 12),
            *({}, [], [1, {"a": [2]}], OrderedDict(b=1, a=[2])),
            choose.choice(containers),
            copy.copy(choose.choice(containers)),
        ]
    )


def walked(tree):
    """The containers, and a description of the tree that has types, order and sharing."""
    containers, places, lines = [tree], {id(tree): 0}, []
    for container in containers:
        for key, value in (
            container.items() if isinstance(container, dict) else enumerate(container)
        ):
            if key != "asdf_library":
                if isinstance(value, dict | list) and id(value) not in places:
                    places[id(value)] = len(containers)
                    containers.append(value)
                shown = (
                    sorted(map(repr, value))
                    if isinstance(value, set)
                    else places.get(id(value)) or repr(value)
                )
                lines.append((key, type(value).__name__.removeprefix("Tagged").lower(), shown))
    return containers, lines


@pytest.mark.parametrize("seed", range(60))
def test_any_edits_in_place_are_what_is_saved(tmp_path, seed):
    choose = random.Random(seed)
    path = typed(
        tmp_path, NOTES.replace("derived: {<<: *base, c: 3}", "").replace("!unit/unit-1.0.0", "")
    )
    for _ in range(4):
        with libasdf.open(path) as file:
            file.pop("asdf_library", None)
            for _ in range(6):
                containers = walked(file.tree)[0][1:] or [{}]
                container, value = (
                    choose.choice([file.tree, *containers]),
                    some_value(choose, containers),
                )
                if isinstance(container, list):
                    at = choose.randint(0, len(container))
                    container[at : at + choose.randint(0, 1)] = [value][: choose.randint(0, 3)]
                elif container and choose.random() < 0.3:
                    container["moved"] = container.pop(choose.choice(list(container)))
                else:
                    container[choose.choice([*container, "new", 2])] = value
            file.save()
            assert walked(libasdf.open(path).tree)[1] == walked(file.tree)[1]
