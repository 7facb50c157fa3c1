"""Every table and every quantity of the corpus reads from C as it does in Python asdf."""

import hashlib
import json
import re
import warnings

import asdf
import numpy as np
import pytest
from binding import File, ffi, library
from table_support import array_of, read_table, text_of
from test_corpus import CORPUS, FILES, keep_only_core_types

MENTIONS = re.compile(rb"table/table-|core/table-|unit/quantity-|datatype:\s+- ")
WITH_ANY = [name for name in FILES if MENTIONS.search((CORPUS / name).read_bytes())]


def nodes_of(node, path, seen):
    if isinstance(node, dict | list) and id(node) not in seen:
        seen.add(id(node))
        for key, value in node.items() if isinstance(node, dict) else enumerate(node):
            yield from nodes_of(
                value, f"{path}/'{key}'" if isinstance(node, dict) else f"{path}/{key}", seen
            )
    yield path, node


def assert_equal(ours, theirs):
    theirs = theirs[...] if isinstance(theirs, asdf.tags.core.NDArrayType) else np.asarray(theirs)
    if theirs.dtype.kind == "S":
        theirs = np.ma.array(np.char.decode(theirs), mask=np.ma.getmask(theirs))
    assert ours.shape == theirs.shape
    mask = np.ma.getmaskarray(theirs)
    np.testing.assert_array_equal(np.ma.getmaskarray(ours), mask)
    np.testing.assert_array_equal(np.asarray(ours)[~mask], np.asarray(theirs)[~mask])


def check_quantity(file, path, node):
    lib, values, unit = library(), ffi.new("asdf_ndarray_t **"), ffi.new("char **")
    assert not lib.asdfx_quantity_get(file.handle, path.encode(), values, unit), path
    assert text_of(ffi.gc(unit[0], lib.asdf_free)) == str(node["unit"])
    assert_equal(array_of(ffi.gc(values[0], lib.asdf_ndarray_destroy)), node["value"])


def check_table(name, path, node):
    ours = read_table(CORPUS / name, path)
    assert list(ours) == node["colnames"]
    answers = json.loads((CORPUS / name).with_suffix(".expected.json").read_text())["arrays"]
    digests = {f"/{answer['path']}": answer["sha256"] for answer in answers}
    for place, (own, column) in enumerate(zip(ours.values(), node["columns"], strict=True)):
        # Python asdf cannot decompress Abacus's blocks.
        if name.name.startswith("abacus"):
            digest = digests[f"{path}/columns/{place}/data".replace("'", "")]
            assert hashlib.sha256(own.values.tobytes()).hexdigest() == digest
        else:
            assert_equal(own.values, column["data"])
        labels = [str(column.get(key, "")) for key in ("unit", "description")]
        assert [own.unit or "", own.description or ""] == labels


def check_records(name, path, records):
    for field, own in read_table(CORPUS / name, path).items():
        values = np.atleast_1d(records)
        for part in field.split("."):
            values = values[part]
        assert_equal(own.values, values)


@pytest.fixture(scope="module")
def counts():
    found = {"tables": 0, "quantities": 0, "records": 0}
    yield found
    assert found["tables"] >= 15 and found["quantities"] > 300 and found["records"] >= 5, found


@pytest.mark.parametrize("name", WITH_ANY, ids=str)
def test_tables_and_quantities(name, counts):
    with asdf.config_context() as config, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        keep_only_core_types(config)
        config.validate_on_read = False
        file = File(CORPUS / name)
        with asdf.open(CORPUS / name, memmap=False) as theirs:
            for path, node in nodes_of(theirs.tree, "", set()):
                tag = (
                    ""
                    if isinstance(node, asdf.tags.core.NDArrayType)
                    else getattr(node, "_tag", "") or ""
                )
                if "unit/quantity-" in tag:
                    check_quantity(file, path, node)
                    counts["quantities"] += 1
                elif re.search("(table|core)/table-", tag):
                    check_table(name, path, node)
                    counts["tables"] += 1
                elif isinstance(node, asdf.tags.core.NDArrayType) and node.dtype.names:
                    check_records(name, path, node[...])
                    counts["records"] += 1
