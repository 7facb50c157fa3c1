"""A lazy array in numpy's functions and in arithmetic gives what its elements would."""

import operator

import libasdf
import numpy as np
import pytest
from astropy import units
from support import assert_same, saved

PLAIN = np.array([[[1.25, -999.0, 3.75], [4.5, 5.0, -999.0]]])
MASKED = np.ma.array(PLAIN, mask=PLAIN < 0)
UNARY = (
    "amax amin argmax argsort around average copy cumprod cumsum diff mean median nonzero prod ptp "
    "ravel round sort squeeze std sum swapaxes take trace transpose var atleast_3d isnan negative"
).split()
ARGUMENTS = {
    "clip": (2, 4),
    "swapaxes": (0, 1),
    "take": ([1, 2],),
    "repeat": (2,),
    "reshape": (-1,),
}


@pytest.fixture(params=[PLAIN, MASKED], ids=["plain", "masked"])
def both(request, tmp_path):
    return libasdf.open(saved(tmp_path, {"a": request.param}))["a"], request.param


def assert_alike(got, wanted):
    assert type(got) is type(wanted)
    for one, other in zip(got, wanted, strict=True) if type(got) is tuple else [(got, wanted)]:
        assert_same(np.ma.array(one, fill_value=0), np.ma.array(other, fill_value=0))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("module", [np, np.ma], ids=["np", "ma"])
def test_functions(both, module):
    lazy, values = both
    for name in {*UNARY, *ARGUMENTS, "filled", "compressed", "count", "getmaskarray"} & {
        *dir(module)
    }:
        function, arguments = getattr(module, name), ARGUMENTS.get(name, ())
        got, wanted = function(lazy, *arguments), function(values.copy(), *arguments)
        assert np.ma.allequal(got, wanted) and repr(np.ma.getmaskarray(got)) == repr(
            np.ma.getmaskarray(wanted)
        ), name
    assert_alike(module.concatenate([lazy, lazy]), module.concatenate([values, values]))


@pytest.mark.filterwarnings("ignore")
def test_methods_and_operators(both):
    lazy, values = both
    for name in {*UNARY, *ARGUMENTS} & {*dir(lazy)}:
        arguments = ARGUMENTS.get(name, ())
        assert_alike(getattr(lazy, name)(*arguments), getattr(values, name)(*arguments))
    for function in operator.add, operator.truediv, operator.lt, operator.eq, divmod:
        for other in 2, PLAIN, MASKED:
            assert_alike(function(lazy, other), function(values, other))
            assert_alike(function(other, lazy), function(other, values))
    assert_alike(-lazy * lazy, -values * values)
    assert lazy.filled(0).sum() == np.ma.filled(values, 0).sum()


def test_a_unit_makes_a_quantity(tmp_path):
    lazy = libasdf.open(saved(tmp_path, {"a": PLAIN}))["a"]
    for got in (
        lazy * units.Jy,
        units.Jy * lazy,
        lazy << units.Jy,
        lazy / units.Jy**-1,
        lazy * (1 * units.Jy),
    ):
        assert (type(got), got.unit, got.value.tolist()) == (
            units.Quantity,
            units.Jy,
            PLAIN.tolist(),
        )


def test_writes_are_refused(both):
    lazy, values = both
    for write in (
        lambda: np.copyto(lazy, 0),
        lambda: np.clip(values, 0, 1, out=lazy),
        lambda: np.add.at(lazy, 0, 1),
        lambda: operator.iadd(lazy, 1),
    ):
        with pytest.raises(TypeError, match="read-only"):
            write()


def test_a_description_reads_nothing(both, monkeypatch):
    lazy, values = both
    monkeypatch.delattr(libasdf.Array, "__getitem__")
    assert (np.shape(lazy), np.size(lazy), np.result_type(lazy, "f4")) == (values.shape, 6, "f8")
