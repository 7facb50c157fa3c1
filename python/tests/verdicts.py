"""Python asdf's verdict on a file, and one-line edits to hold ours to it."""

import io
import re
import warnings

import asdf
import libasdf
import yaml

VALUES = ["-1", "2.5", "1e5", "text", "null", "true", "[]", "[1, 2]", "{}", "2001-02-03", "2e+70"]
VALUES += ["99999999999999999999", "{$ref: '#'}", "!unit/unit-1.0.0 m", "float32", "int8"]


def is_valid_to_python(content, schema=None):
    """None if Python cannot say: the text is no YAML, or its validator breaks down."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            standard = re.search(rb"#ASDF_STANDARD (\S+)", content[:200])
            version = standard[1].decode() if standard else "1.0.0"
            context = asdf.AsdfFile(version=version)
            tree = asdf.util.load_yaml(io.BytesIO(content), tagged=True)
            # `asdf.open` takes a document with nothing in it for an empty mapping.
            tree = tree or {}
            if version < "1.6.0":
                asdf.schema.fill_defaults(tree, context, reading=True)
            asdf.schema.validate(tree, context, schema=schema)
        except asdf.ValidationError:
            return False
        except (yaml.YAMLError, TypeError, ValueError, AttributeError, KeyError, IndexError):
            return None
    return True


def schema_problems(content, **options):
    """Ours, less those about blocks, which Python asdf finds only when it reads an array."""
    problems = libasdf.open(content).validate(**options)
    return [it for it in problems if it.schema or re.search("literal|as a key", it.message)]


def edits(content, random, count):
    """Copies of a file's tree in which one line is dropped, or has another key, value or tag."""
    lines = content[: content.index(b"\n...") + 1].decode().splitlines()
    first = next(number for number, line in enumerate(lines) if line.startswith("---")) + 1
    tags = re.findall(r"![^\s,\]}]+", "\n".join(lines[first:])) or ["!x"]
    for _ in range(count if first < len(lines) else 0):
        number = random.randrange(first, len(lines))
        line, other = lines[number], random.choice(VALUES)
        changes = [
            "",
            re.sub(r"(\w+): ", r"\1_: ", line, count=1),
            re.sub(r"(?<=[:-] )[^!&].*$", other, line, count=1),
            re.sub(r"(?<=[ \[])-?\d[\d.e+-]*", other, line, count=1),
            re.sub(r"![^\s,\]}]+", random.choice([*tags, ""]), line, count=1),
        ]
        changed = random.choice([change for change in changes if change != line] or ["#"])
        text = "\n".join([*lines[:number], changed, *lines[number + 1 :], "...\n"])
        yield f"line {number + 1}: {line!r} to {changed!r}", text.encode()


def assert_same_verdicts_on_edits(content, random, count):
    """Gives how many of the edits were valid and how many were not."""
    verdicts = []
    for change, edited in edits(content, random, count):
        if (expected := is_valid_to_python(edited)) is not None:
            problems = schema_problems(edited)
            assert (not problems) == expected, (change, problems)
            verdicts.append(expected)
    return verdicts.count(True), verdicts.count(False)
