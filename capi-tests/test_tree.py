"""Runs the C programs that test the tree, and shows their files to Python asdf."""

import datetime
import math

import asdf
import pytest
from asdf.exceptions import AsdfConversionWarning

HEAD = "#ASDF 1.0.0\n#ASDF_STANDARD {}\n%YAML 1.1\n%TAG ! tag:stsci.edu:asdf/\n--- !core/asdf-{}\n"
TAG = "!core/history_entry-1.0.0"
OLD = "{description: old, time: ! '2020-01-02 03:04:05', operator: Ada}"
PLUGINS = "extensions: [!core/extension_metadata-1.0.0 {extension_class: A, more: [1]}]"


def test_scalars_keep_their_types_in_python(build, tmp_path):
    strings = ["", "~", "null", "No", "n", "on", "017", "0o17", "1:30", "1e5", "1_000", ".inf"]
    strings += ["nan", "2031-05-06", "<<", "=", "1.2.3", "a: b", "- a", " a", "*a", "a\tb"]
    build("scalars.c").run(*strings, valgrind=True, cwd=tmp_path)
    tree = asdf.load(tmp_path / "spelled.asdf")
    assert tree["strings"] == {text: text for text in strings}
    floats = [100.0, 1e-5, 1e16, 1e22, -0.0, 5e-324, math.inf, -math.inf, math.nan]
    assert repr(tree["floats"]) == repr(floats)


def test_containers_and_a_replaced_root(build, tmp_path):
    build("containers.c").run(valgrind=True, cwd=tmp_path)
    with asdf.open(tmp_path / "root.asdf") as file:
        assert list(file.tree) == ["asdf_library", "history", "only"]
        assert [entry["description"] for entry in file.get_history_entries()] == ["began again"]


def test_metadata_is_valid_for_python(build, tmp_path):
    build("metadata.c").run(valgrind=True, cwd=tmp_path)
    pipeline = {"name": "pipeline", "version": "2.5rc1"}
    pipeline |= {"author": "Ada", "homepage": "https://example.org"}
    assert asdf.load(tmp_path / "software.asdf")["a"] == pipeline
    assert asdf.load(tmp_path / "extension_metadata.asdf")["a"]["package"] == pipeline
    assert asdf.load(tmp_path / "meta.asdf")["a"]["asdf_library"] == pipeline
    entry = asdf.load(tmp_path / "history_entry.asdf")["a"]
    noon = asdf.load(tmp_path / "time.asdf")["a"]
    assert entry["time"] == noon.utc.to_datetime(datetime.UTC)


@pytest.mark.filterwarnings("ignore:File.*was created with extension")
@pytest.mark.parametrize(
    ("standard", "root", "history"),
    [
        ("1.6.0", "1.1.0", ""),
        ("1.6.0", "1.1.0", "history:"),
        ("1.6.0", "1.1.0", f"history: {{{PLUGINS}}}"),
        ("1.6.0", "1.1.0", f"history: {{entries: [{TAG} {OLD}], {PLUGINS}, notes: kept}}"),
        ("1.6.0", "1.1.0", f"history: {{entries: [{OLD}]}}"),
        ("1.5.0", "1.1.0", f"history: [{TAG} {OLD}]"),
        ("1.1.0", "1.0.0", f"history: [{OLD}]"),
        ("1.0.0", "1.0.0", ""),
    ],
)
def test_an_added_entry_leaves_the_history_whole(build, tmp_path, standard, root, history):
    before, after = tmp_path / "before.asdf", tmp_path / "after.asdf"
    before.write_text(f"{HEAD.format(standard, root)}{history}\ndata: 1\n...\n")
    listed = build("metadata.c").run(before, after).stdout.splitlines()
    assert listed == ["old"] * (OLD in history) + ["added: yes"]
    with asdf.open(after) as file:
        assert [entry["description"] for entry in file.get_history_entries()] == listed

    old = asdf.util.load_yaml(before, tagged=True).get("history") or {}
    new = asdf.util.load_yaml(after, tagged=True)["history"]
    if isinstance(new, list):
        assert new[:-1] == (old or [])
    else:
        assert new | {"entries": new["entries"][:-1]} == {"entries": []} | old
    assert after.read_text().count(TAG) == history.count(TAG) + 1


def test_an_extension_in_its_own_shared_object(build, tmp_path):
    plugin = build("spectrum_plugin.c", "-shared", "-fPIC")
    build("spectrum_host.c", "-ldl").run(plugin.path, valgrind=True, cwd=tmp_path)
    with pytest.warns(AsdfConversionWarning, match="asdf://example.org/tags/spectrum-1.1.0"):
        tree = asdf.load(tmp_path / "spectrum.asdf")
    for key in "ab":
        assert (tree[key]["unit"], tree[key]["flux"].tolist()) == ("Jy", [1.5, -2.25, 4])
