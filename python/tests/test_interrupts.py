"""A signal handler runs, and raises, in the middle of a long read or write."""

import os
import signal
from contextlib import contextmanager

import libasdf
import numpy as np
import pytest
from support import assert_same, saved

DATA = np.random.default_rng(0).integers(40, size=6_000_000, dtype="u1")


@contextmanager
def ticking(handler):
    """Calls `handler` with each frame that a signal arrives in, as often as Python lets it."""
    old = signal.signal(signal.SIGALRM, lambda _, frame: handler(frame))
    signal.setitimer(signal.ITIMER_REAL, 0.005, 0.005)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, old)


def stop_inside_the_library(frame):
    if frame.f_code.co_qualname.startswith("_should_stop.<locals>.<lambda>"):
        signal.setitimer(signal.ITIMER_REAL, 0)
        raise KeyboardInterrupt


@pytest.mark.parametrize("compression", [None, "lz4"])
def test_an_interrupted_write_leaves_the_old_file(tmp_path, compression):
    (path := tmp_path / "old.asdf").write_text("old")
    tree = {n: DATA[n:] for n in range(4)}
    with pytest.raises(KeyboardInterrupt), ticking(stop_inside_the_library):
        libasdf.write(path, tree, compression)
    assert os.listdir(tmp_path) == ["old.asdf"] and path.read_text() == "old"


def test_an_interrupted_read_can_be_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("ASDF_NUM_THREADS", "1")
    array = libasdf.open(saved(tmp_path, {"a": DATA}, all_array_compression="bzp2"))["a"]
    with pytest.raises(KeyboardInterrupt), ticking(stop_inside_the_library):
        array.read()
    assert_same(array[-100:], DATA[-100:])


def test_a_handler_that_raises_nothing_stops_nothing(tmp_path):
    ticks = []
    with ticking(ticks.append):
        libasdf.write(tmp_path / "a.asdf", {"a": DATA, "b": DATA[1:]})
    assert ticks and libasdf.open(tmp_path / "a.asdf")["b"][-1] == DATA[-1]
