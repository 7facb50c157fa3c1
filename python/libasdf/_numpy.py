"""Lets a lazy array stand wherever numpy's would, by reading it first. Its mask goes along."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

_READ_ONLY = "an array of a file is read-only; change the result of its read()"
# These change their first argument.
_WRITERS = (np.copyto, np.fill_diagonal, np.place, np.put, np.put_along_axis, np.putmask)
# These need only `shape` and `dtype`.
_DESCRIBERS = (
    np.can_cast,
    np.iscomplexobj,
    np.isrealobj,
    np.ndim,
    np.result_type,
    np.shape,
    np.size,
)


class ActsAsNumpy:
    __hash__ = None  # type: ignore[assignment]

    def __getitem__(self, key: Any) -> Any:
        raise NotImplementedError

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        _expect_writable(options.get("out"), inputs[0] if method == "at" else None)
        return getattr(ufunc, method)(*_read(inputs), **_read(options))

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        _expect_writable(options.get("out"), arguments[:1] if function in _WRITERS else None)
        if function in _DESCRIBERS or not _holds_lazy((arguments, options)):
            return getattr(function, "_implementation", function)(*arguments, **options)
        return function(*_read(arguments), **_read(options))


def _holds_lazy(value: Any) -> bool:
    if isinstance(value, list | tuple | dict):
        return any(map(_holds_lazy, value.values() if isinstance(value, dict) else value))
    return isinstance(value, ActsAsNumpy)


def _expect_writable(*targets: Any) -> None:
    if _holds_lazy(targets):
        raise TypeError(_READ_ONLY)


def _read(value: Any) -> Any:
    """The arguments of a call, with the elements of each lazy array in its place."""
    if isinstance(value, ActsAsNumpy):
        return value[...]
    if not _holds_lazy(value):
        return value
    if isinstance(value, dict):
        return {key: _read(child) for key, child in value.items()}
    return (list if isinstance(value, list) else tuple)(map(_read, value))


def _method(name: str, prepare: Callable[[Any], Any]) -> Any:
    def method(self: ActsAsNumpy, *arguments: Any, **options: Any) -> Any:
        _expect_writable(options.get("out"))
        return getattr(prepare(self[...]), name)(*_read(arguments), **_read(options))

    method.__doc__ = f"Reads all elements, and gives numpy's `{name}` of them."
    return method


def _operators(function: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    """Not through a ufunc, which would give an operand such as a unit no chance to act."""
    return (
        lambda self, other: function(self[...], _read(other)),
        lambda self, other: function(other, self[...]),
    )


def _refuse(self: ActsAsNumpy, other: Any) -> Any:
    raise TypeError(_READ_ONLY)


for _name in (
    "__abs__ __bool__ __complex__ __contains__ __float__ __int__ __invert__ __neg__ __pos__ all "
    "any argmax argmin argpartition argsort astype choose clip compress conj conjugate cumprod "
    "cumsum diagonal dot flatten item max mean min nonzero prod ravel repeat reshape round "
    "searchsorted squeeze std sum swapaxes take tobytes tolist trace transpose var view"
).split():
    setattr(ActsAsNumpy, _name, _method(_name, np.asanyarray))
for _name in "compressed", "count", "filled":
    setattr(ActsAsNumpy, _name, _method(_name, np.ma.asanyarray))
for _name in "T", "imag", "real":
    setattr(ActsAsNumpy, _name, property(lambda self, name=_name: getattr(self[...], name)))  # type: ignore[misc]
for _name in "eq", "ne", "lt", "le", "gt", "ge":
    setattr(ActsAsNumpy, f"__{_name}__", _operators(getattr(operator, _name))[0])
for _name in "add sub mul matmul truediv floordiv mod pow lshift rshift and xor or divmod".split():
    _forward, _reflected = _operators(getattr(operator, f"__{_name}__", divmod))
    setattr(ActsAsNumpy, f"__{_name}__", _forward)
    setattr(ActsAsNumpy, f"__r{_name}__", _reflected)
    setattr(ActsAsNumpy, f"__i{_name}__", _refuse)
