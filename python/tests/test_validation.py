"""Validation, held to Python asdf's verdicts."""

import random
from pathlib import Path

import asdf
import libasdf
import numpy as np
import pytest
import yaml
from verdicts import assert_same_verdicts_on_edits, is_valid_to_python, schema_problems

DATA = Path(__file__).parents[2] / "tests/data"
HEAD = (
    "#ASDF 1.0.0\n#ASDF_STANDARD {}\n%YAML 1.1\n%TAG ! tag:stsci.edu:asdf/\n--- !core/asdf-1.1.0\n"
)


def document(body, standard="1.6.0"):
    return f"{HEAD.format(standard)}{body}\n...\n".encode()


def array(datatype, shape="[2]"):
    return (
        f"!core/ndarray-1.1.0 {{source: 0, datatype: {datatype}, byteorder: big, shape: {shape}}}"
    )


@pytest.fixture
def agree(tmp_path):
    """Checks each value against a schema, and that Python asdf has both verdicts among them."""

    def check(schema, values, standard="1.6.0", verdicts=(True, False)):
        path = tmp_path / "custom.yaml"
        path.write_text(f"properties: {{x: {schema}}}")
        expected = []
        for value in values:
            content = document(f"x: {value}", standard)
            expected.append(is_valid_to_python(content, yaml.safe_load(path.read_text())))
            assert (not schema_problems(content, schema=path)) == expected[-1], (schema, value)
        assert set(expected) == set(verdicts)

    return check


SAMPLES = "1|1.0|0|-3|2.5|1e5|.nan|true|null|a|'ab\n\n'|''|é|!t 1|2001-02-03|2001-02-03 04:05:06"
SAMPLES += (
    "|[]|[1, a]|[1, 1.0]|[1, true]|[{a: 1}, {a: 1}]|[[1], [2], 3]|{}|{a: 1}|{a: x, b: 2}|{b: 1}"
)
SAMPLES += (
    "|!!omap [a: x, b: 2]|{ab: 1, c: []}|{$ref: '#'}|!core/complex-1.0.0 1j|!<tag:a.org:b/c-1.0> {}"
)


@pytest.mark.parametrize(
    "schema",
    [
        *[f"{{type: {it}}}" for it in ["integer", "number", "string", "[array, 'null']", "object"]],
        "{type: string, format: date-time}",
        "{enum: [1, a, null, [1, a], {a: 1}, '1']}",
        "{enum: [true]}",
        "{minimum: 0, exclusiveMinimum: true}",
        "{maximum: 1}",
        "{multipleOf: 2}",
        "{minLength: 1, maxLength: 1}",
        "{pattern: '^ab?$'}",
        "{minItems: 1, maxItems: 2}",
        "{uniqueItems: true}",
        "{items: {type: integer}}",
        "{items: [{}, {}], additionalItems: false}",
        "{items: [{}], additionalItems: {type: string}}",
        "{minProperties: 1, maxProperties: 1}",
        "{required: [a]}",
        "{properties: {a: {}}, patternProperties: {b: {type: number}}, additionalProperties: no}",
        "{properties: {a: {}}, additionalProperties: {type: array}}",
        "{dependencies: {b: [a], a: {minProperties: 2}}}",
        "{oneOf: [{type: number}, {type: integer}]}",
        "{anyOf: [{type: boolean}, {allOf: [{type: array}, {not: {maxItems: 0}}]}]}",
        "{$ref: 'http://stsci.edu/schemas/asdf/core/complex-1.0.0'}",
        *[
            f"{{tag: '{it}'}}"
            for it in ["tag:*:b/*", "tag:**-1.*", "*:int", "tag:yaml.org,2002:str"]
        ],
    ],
)
def test_each_keyword(agree, schema):
    values = SAMPLES.split("|")
    if "^ab?$" in schema:
        values += ['"ab\\n"']
    if "tag:" in schema:
        # Python asdf knows no tag for these.
        values = [it for it in values if it != "null" and not it.startswith("2001")]
    if "multipleOf" in schema:
        values.remove(".nan")
    agree(schema, values)


TYPES = "int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64".split()
TYPES += ["complex64", "complex128", "bool8"]


@pytest.mark.parametrize("wanted", [it for it in TYPES if it != "complex128"])
def test_datatypes_widen_as_in_numpy(agree, wanted):
    agree(f"{{datatype: {wanted}}}", [*map(array, TYPES), "!core/ndarray-1.1.0 [1, 2]", "[1]"])
    agree(f"{{datatype: {wanted}, exact_datatype: true}}", map(array, TYPES))


def test_records_text_and_axes(agree):
    fields = "[{name: a, datatype: int32}, {name: b, datatype: [ascii, 4]}]"
    others = [fields, fields.replace("32", "16"), fields.replace("4]", "5]"), "int8"]
    agree(f"{{datatype: {fields}}}", map(array, others))
    agree(f"{{datatype: {fields}, exact_datatype: true}}", map(array, others))
    agree("{datatype: [ucs4, 3]}", map(array, ["[ascii, 3]", "[ucs4, 4]"]))
    shapes = [array("int8", shape) for shape in ["[1]", "[1, 2]", "[1, 1, 2]"]]
    agree("{ndim: 2}", [*shapes, "!core/ndarray-1.1.0 [[1]]", "!core/ndarray-1.1.0 [1]", "5"])
    agree("{max_ndim: 2}", shapes)


def test_literals_and_keys(agree):
    agree("{}", [2**63 - 1, 2**63, 2 - 2**63, 1 - 2**63, 2**70, f"{{{2**64}: a}}"])
    keys = ["{1: a, true: b}", "{1.5: a}", "{null: a}"]
    agree("{}", keys)
    agree("{}", keys, "1.5.0", verdicts=[True])


def test_defaults_are_filled_in_only_before_standard_1_6(tmp_path):
    (tmp_path / "manifest.yaml").write_text(
        "extension_uri: asdf://x/e\ntags:\n- {tag_uri: 'asdf://x/t', schema_uri: 'asdf://x/s'}\n"
    )
    (tmp_path / "s.yaml").write_text(
        "id: asdf://x/s\nproperties: {a: {default: 1}}\nrequired: [a]\n"
    )
    old, new = (libasdf.open(document("x: !<asdf://x/t> {}", it)) for it in ["1.5.0", "1.6.0"])
    assert old.validate(schemas=tmp_path) == []
    assert new.validate(schemas=tmp_path) == [("/x", 6, "asdf://x/s", 'the key "a" is missing')]


def test_the_examples_in_every_installed_schema():
    resources, count = asdf.get_config().resource_manager, 0
    for uri in resources:
        if b"\nexamples:" in resources[uri]:
            for example in yaml.load(resources[uri], yaml.CSafeLoader)["examples"]:
                standard = next(
                    (it[14:] for it in example if it.startswith("asdf-standard-")), None
                )
                body = "example:\n" + "".join(f"  {it}\n" for it in example[-1].splitlines())
                content = document(body, standard or "1.6.0")
                if (expected := is_valid_to_python(content)) is not None:
                    assert (not schema_problems(content)) == expected, (uri, example)
                    count += 1
    assert count > 300


@pytest.mark.parametrize("name", ["wcs/roman_l2", "wcs/quantities", "reports/structured_nested"])
def test_edits_of_one_line(name):
    content = (DATA / f"{name}.asdf").read_bytes()
    assert min(assert_same_verdicts_on_edits(content, random.Random(name), 40)) > 0


def test_a_problem_says_where_and_shows_the_nearest_branch(tmp_path):
    path = tmp_path / "custom.yaml"
    path.write_text(
        "properties: {x: {anyOf: [{type: 'null'}, {items: {maximum: 5}, type: array}]}}"
    )
    (problem,) = libasdf.open(document("x:\n- 1\n- 7")).validate(path)
    assert (problem.path, problem.line, problem.schema) == ("/x/1", 8, str(path))
    assert problem.message == "7 is more than the maximum of 5 (the nearest of 2 alternatives)"


def test_a_file_is_validated_as_edited_and_as_written(tmp_path):
    path = tmp_path / "a.asdf"
    masked = np.ma.MaskedArray(np.arange(4.0), [0, 1, 0, 0])
    libasdf.write(path, {"a": masked, "z": 1j, "big": 2**70, "s": np.array(["é"])})
    file = libasdf.open(path)
    assert file.validate(strict=True) == []
    file["history"] = {"extensions": [5]}
    assert [(it.path, it.line) for it in file.validate()] == [("/history/extensions/0", None)]


def test_an_array_must_fit_its_block(tmp_path):
    path = tmp_path / "a.asdf"
    libasdf.write(path, {"a": np.arange(4.0)})
    (problem,) = libasdf.open(path.read_bytes().replace(b"[4]", b"[5]")).validate()
    assert problem.path == "/a"
    assert "does not fit in its block of 32 bytes" in problem.message


def test_tags_without_a_schema_are_counted():
    file = libasdf.open(document("a: !<asdf://x/t> 1\nb: !<asdf://x/t> {}"))
    assert (file.validate(), file.validate().unchecked) == ([], {"asdf://x/t": 2})
    assert [it.path for it in file.validate(strict=True)] == ["/a"]


def test_nothing_takes_exponential_time(tmp_path):
    path, depth = tmp_path / "custom.yaml", 60
    branch = "{type: array, items: {$ref: '#/properties/x'}}"
    path.write_text(f"properties: {{x: {{anyOf: [{branch}, {branch}]}}}}")
    assert len(libasdf.open(document(f"x: {'[' * depth}1{']' * depth}")).validate(path)) == 1
    doubling = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(depth))
    assert libasdf.open(document(f"a0: &a0 []\n{doubling}x: *a{depth}")).validate(path) == []
    assert libasdf.open(document("x: &x [*x]")).validate(path) == []
    levels = "".join(f"s{n + 1}: &s{n + 1} {{anyOf: [*s{n}, *s{n}]}}\n" for n in range(depth))
    path.write_text(f"s0: &s0 {{pattern: '^(a+)+$'}}\n{levels}properties: {{x: *s{depth}}}")
    assert len(libasdf.open(document(f"x: {'a' * 5000}b")).validate(path)) == 1


@pytest.mark.parametrize(
    ("schema", "cause"),
    [("$ref: 'http://127.0.0.1:1/s'", "was not found"), ("pattern: '(?=a)'", "look-around")],
)
def test_a_schema_that_cannot_be_applied_is_an_error(tmp_path, schema, cause):
    (tmp_path / "custom.yaml").write_text(f"properties: {{x: {{{schema}}}}}")
    with pytest.raises(libasdf.Error, match=cause):
        libasdf.open(document("x: a")).validate(tmp_path / "custom.yaml")
