"""Each header stands alone, and the macros work, in C11 and C++17 without a warning."""

import cffi
import pytest
from conftest import COMPILERS, HERE

INCLUDE = HERE.parent / "include"
HEADERS = sorted(str(path.relative_to(INCLUDE)) for path in INCLUDE.rglob("*.h"))
languages = pytest.mark.parametrize("suffix", COMPILERS)


@pytest.fixture
def compiles(installation, run, tmp_path):
    def check(text, suffix):
        source = tmp_path / f"source{suffix}"
        source.write_text(text)
        flags = ["-fsyntax-only", *installation.pkg_config("--cflags")]
        run(*COMPILERS[suffix], *flags, source)

    return check


@languages
@pytest.mark.parametrize("header", HEADERS)
def test_header_stands_alone_and_may_be_repeated(compiles, header, suffix):
    compiles(f"#include <{header}>\n#include <{header}>\nint main(void) {{ return 0; }}\n", suffix)


def test_headers_may_be_wrapped_in_c_linkage(compiles):
    includes = "".join(f"#include <{header}>\n" for header in HEADERS)
    compiles(f'extern "C" {{\n{includes}}}\n', ".cpp")


def test_portable_header_leaves_out_the_additions(compiles):
    compiles("#include <asdf.h>\n#ifdef ASDF_EXTRA_H\n#error\n#endif\n", ".c")


@languages
@pytest.mark.parametrize("name", ["macros.c", "extension_macros.c"])
def test_macros(build, tmp_path, name, suffix):
    source = tmp_path / f"main{suffix}"
    source.write_text(f'#include "{name}"\n')
    build(source).run(valgrind=True)


def test_cffi_declarations_have_the_compilers_layouts(compiles):
    ffi = cffi.FFI()
    ffi.cdef((HERE.parent / "python/libasdf/_interface.h").read_text())
    structs = [name for name in ffi.list_types()[0] if getattr(ffi.typeof(name), "fields", None)]
    assert "asdf_time_t" in structs
    lines = [f"#include <{header}>" for header in HEADERS]
    lines += [f'_Static_assert(sizeof({name}) == {ffi.sizeof(name)}, "");' for name in structs]
    compiles("\n".join(lines) + "\n", ".c")
