"""Dask arrays over a file."""

import os
import pickle

import dask.array
import libasdf
import numpy as np
import pytest
from distributed import Client, LocalCluster
from support import assert_same, run_python, saved, strictly


def test_two_worker_processes_reduce_an_array(tmp_path):
    data = np.random.default_rng(0).integers(1000, size=(600, 500)).astype(">i4")
    tree = {"data": data, "masked": np.ma.masked_greater(data, 500)}
    with libasdf.open(saved(tmp_path, tree, all_array_compression="lz4")) as file:
        plain, masked = (file[name].to_dask(chunks=(100, 250)) for name in tree)
    assert plain.numblocks == (6, 2) and len(pickle.dumps(plain)) < data.nbytes / 100
    readers = plain.map_blocks(lambda _: np.array([[os.getpid()]]), chunks=(1, 1), dtype=int)
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster):
        sums, mean, processes = dask.compute(plain.sum(axis=0), masked.mean(), readers)
        libasdf.write(tmp_path / "out.asdf", {"twice": (2 * masked).persist()})
    assert strictly(tmp_path / "out.asdf")["twice"].tolist() == (2 * tree["masked"]).tolist()
    assert sums.tolist() == data.sum(axis=0).tolist() and mean == tree["masked"].mean()
    assert os.getpid() not in processes


def test_arrays_and_versions_of_a_file_are_told_apart(tmp_path):
    path, made = tmp_path / "ours.asdf", []
    for start in 0, 10:
        libasdf.write(path, {"a": np.arange(4) + start, "b": np.arange(4) - start - 1})
        made += [libasdf.open(path)[name].to_dask() for name in "ab"]
    assert_same(sum(made).compute(), 4 * np.arange(4) - 2)


def test_from_array_reads_only_the_chunks_that_are_computed(tmp_path, monkeypatch):
    data = np.ma.array(np.arange(24).reshape(4, 6), mask=np.eye(4, 6))
    lazy, sizes, read = (
        libasdf.open(saved(tmp_path, {"a": data}))["a"],
        [],
        libasdf.Array.__getitem__,
    )

    def counted(array, key):
        sizes.append(np.size(part := read(array, key)))
        return part

    monkeypatch.setattr(libasdf.Array, "__getitem__", counted)
    chunked = dask.array.from_array(lazy, chunks=(2, 3))
    assert not any(sizes) and chunked.name == dask.array.from_array(lazy, chunks=(2, 3)).name
    assert_same(chunked[:2, :3].compute(), data[:2, :3])
    assert max(sizes) == 6
    assert_same(lazy.copy(), data)


@pytest.mark.parametrize("compression", [None, "lz4"])
def test_dask_arrays_are_written(tmp_path, compression):
    data = np.arange(35, dtype=">i2").reshape(5, 7)
    chunked = dask.array.from_array(data, chunks=(2, 3))
    tree = {"a": chunked, 3: [dask.array.ma.masked_greater(chunked, 9)], "again": chunked}
    tree |= {"sum": chunked.sum(), "none": chunked[:0], "plain": data}
    with libasdf.open(path := saved(tmp_path, {"old": data})) as file:
        file.update(tree)
        file.save(compression=compression)
    got = strictly(path)
    for key in "a", "again", "plain", "old":
        assert_same(got[key], data)
    assert got[3][0].tolist() == np.ma.masked_greater(data, 9).tolist()
    assert got["sum"] == data.sum() and got["none"].shape == (0, 7)
    assert path.read_bytes().count(b"\0lz4\0") >= (6 if compression else 0)


def test_a_chunk_that_fails_leaves_the_old_file(tmp_path):
    (path := tmp_path / "old.asdf").write_text("old")
    ones = dask.array.ones(4, chunks=2)
    with pytest.raises(ZeroDivisionError):
        libasdf.write(path, {"a": ones.map_blocks(lambda _: 1 / 0, dtype=float, meta=np.ones(0))})
    with pytest.raises(TypeError, match="compute_chunk_sizes"):
        libasdf.write(path, {"a": ones[ones > 0]})
    assert os.listdir(tmp_path) == ["old.asdf"] and path.read_text() == "old"


def test_memory_does_not_grow_with_a_dask_array(tmp_path):
    code = """if True:
        import sys, dask.array, libasdf
        def peak_after(side):
            data = dask.array.ones((side, side), dtype="u1", chunks=1000) + 1
            libasdf.write(sys.argv[1], {"data": data})
            return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
        dask.config.set(num_workers=2)
        small = peak_after(3000)
        print((peak_after(14000) - small) >> 10, libasdf.open(sys.argv[1])["data"][-1, -1])"""
    megabytes, last = run_python("-c", code, tmp_path / "out.asdf").split()
    assert int(megabytes) < 60 and last == "2"


def test_a_cube_and_its_statistics_pickle_and_go_to_dask(tmp_path):
    data = np.random.default_rng(0).normal(size=(6, 4, 8)).astype("f4")
    cube = libasdf.open(saved(tmp_path, {"data": data})).cube()
    copied, stats, mipmap = pickle.loads(pickle.dumps((cube, cube.stats(1), cube.mipmap(2))))
    assert copied.axes == ("z", "y", "x") and stats == cube.stats(1)
    assert stats.percentile(50) == pytest.approx(np.median(data[1]))
    wanted = data.reshape(6, 2, 2, 4, 2).mean((2, 4))
    np.testing.assert_allclose(mipmap.to_dask(2).compute(), wanted, atol=1e-6)
    assert_same(copied.to_dask((2, 4, 3))[1:, ::2].compute(), data[1:, ::2])
