"""The shared library, and its errors as exceptions."""

import os
import struct
import threading
from errno import ECANCELED
from functools import cache
from typing import Any, NoReturn, TypeAlias

from ._declarations import ffi as _ffi

CData: TypeAlias = Any
StrPath: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]

PATH = os.path.join(os.path.dirname(__file__), "libasdf.so")

ffi: Any = _ffi
lib: Any = ffi.dlopen(PATH)

# An `asdfx_item_t`: kind, tag, size, integer, real, imaginary.
ITEM = struct.Struct("iIQqdd")

# Errors become exceptions, so the library need not print them.
CONFIG = ffi.new("asdf_config_t *", {"log": {"level": lib.ASDF_LOG_NONE}})
CONFIG.emitter.flags = lib.ASDF_EMITTER_OPT_EMIT_EMPTY | lib.ASDF_EMITTER_OPT_EMIT_EMPTY_TREE

# What a file object raised, by the file's name, from when its read is cancelled until `fail`.
RAISED_IN_CALLBACKS: dict[str, BaseException] = {}


class Error(ValueError):
    """A file is damaged, is not ASDF, or cannot hold what it was given."""


def fail(filename: StrPath | None) -> NoReturn:
    """Raises the error that the library has just reported to this thread."""
    code, errno = ffi.new("asdf_error_code_t *"), ffi.new("int *")
    message = ffi.string(lib.asdfx_last_error(code, errno)).decode()
    name = "" if filename is None else os.fsdecode(filename)
    message = message.removeprefix(f"{name}: ")
    if errno[0] == ECANCELED and (raised := RAISED_IN_CALLBACKS.pop(name, None)):
        raise raised
    if code[0] == lib.ASDF_ERR_SYSTEM:
        raise OSError(errno[0], message, name or None)
    kind = MemoryError if code[0] == lib.ASDF_ERR_OUT_OF_MEMORY else Error
    is_named = not name or message.startswith(f"{name} is not written")
    raise kind(message if is_named else f"{name}: {message}")


def interruptibly(call: Any, *arguments: Any) -> Any:
    """Makes a call that may take long, and lets signal handlers run and raise meanwhile."""
    if threading.get_ident() != threading.main_thread().ident:
        return call(*arguments)
    try:
        lib.asdfx_interrupt_set(_should_stop(), ffi.NULL)
        return call(*arguments)
    finally:
        lib.asdfx_interrupt_set(ffi.NULL, ffi.NULL)
        if _raised:
            raise _raised.pop()


_raised: list[BaseException] = []


@cache
def _should_stop() -> CData:
    """Python runs the handlers of waiting signals as it enters any function."""

    def keep(kind: object, error: BaseException, traceback: object) -> None:
        _raised.append(error)

    return ffi.callback("asdfx_should_stop_t", lambda data: False, True, keep)


def new_array(filename: StrPath | None, make: Any, *arguments: Any) -> CData:
    """The array that the call `make` gives through its last parameter. It frees itself."""
    out = ffi.new("asdf_ndarray_t **")
    if make(*arguments, out):
        fail(filename)
    return ffi.gc(out[0], lib.asdf_ndarray_destroy)


def taken(text: CData, filename: StrPath | None) -> str:
    """A string that the library has handed over, which is freed. NULL raises its error."""
    return str(ffi.string(ffi.gc(text or fail(filename), lib.asdf_free)).decode())


def c_string(text: bytes) -> bytes:
    """`text`, if C will see all of it."""
    if b"\0" in text:
        raise ValueError(f"embedded null byte in {text!r}")
    return text
