"""Each call that fails for want of an argument leaves a message of its own."""

import re

from binding import ffi, library
from conftest import HERE

DECLARED = (HERE.parent / "python/libasdf/_interface.h").read_text()
NAMES = sorted(set(re.findall(r"\b(asdfx?_\w+)\(", DECLARED)))
# NULL is a value to these, or they answer a question of it and cannot fail.
UNFAILING = re.compile(
    "_is_|_has_|_error|_size$|_nbytes$|_event_(?!iterate)|_value_of_(mapping|sequence)|_from_string"
    "|_block_(create|compression$)|_open_mem|_parser_create|_storage$|_stream_close|_access_end"
    "|_flat_nodes|_schemas_open"
)


def last_error():
    return ffi.string(library().asdfx_last_error(ffi.NULL, ffi.NULL)).decode()


def zero(kind):
    return ffi.NULL if kind.kind in ("pointer", "function") else ffi.cast(kind, 0)


def test_every_call_names_its_null_argument():
    silent, called = [], 0
    for name in NAMES:
        function = getattr(library(), name)
        kind = ffi.typeof(function)
        takes_pointer = kind.args and kind.args[0].kind in ("pointer", "function")
        if UNFAILING.search(name) or not takes_pointer or kind.result.kind == "void":
            continue
        library().asdfx_parse_angle(b"stale", True, ffi.NULL)
        function(*map(zero, kind.args))
        called += 1
        if "stale" in last_error():
            silent.append(name)
    assert called > 250
    assert not silent, " ".join(silent)


def test_a_failed_open_stays_the_cause_of_a_null_file(tmp_path):
    file = library().asdf_open_file_ex(bytes(tmp_path / "absent"), b"r", ffi.NULL)
    assert library().asdf_get_bool(file, b"flag", ffi.NULL) != 0
    assert ffi.string(library().asdf_error(file)) == b"No such file or directory"
    assert last_error() == "invalid argument for file: (null)"


def test_a_path_that_is_no_text_is_named():
    file = library().asdf_open_mem_ex(ffi.NULL, 0, ffi.NULL)
    for path, cause in (ffi.NULL, b"path: (null)"), (b"caf\xe9", b"is not UTF-8"):
        assert library().asdf_get_bool(file, path, ffi.NULL) != 0
        assert cause in ffi.string(library().asdf_error(file))
    library().asdf_close(file)


def test_handles_say_why_they_fail():
    none = ffi.NULL
    assert library().asdfx_handle_read_tile(1, 0, none, none, 0, none, 0) != 0
    assert "not that of an array" in last_error()
    assert library().asdfx_wcs_handle_convert(1, False, none, 0, none, 0, False) != 0
    assert "not that of a WCS" in last_error()
