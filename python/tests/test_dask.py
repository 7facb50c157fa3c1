"""Dask arrays over a file."""

import os
import pickle

import dask
import libasdf
import numpy as np
from distributed import Client, LocalCluster
from support import assert_same, saved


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
    assert sums.tolist() == data.sum(axis=0).tolist() and mean == tree["masked"].mean()
    assert os.getpid() not in processes


def test_arrays_and_versions_of_a_file_are_told_apart(tmp_path):
    path, made = tmp_path / "ours.asdf", []
    for start in 0, 10:
        libasdf.write(path, {"a": np.arange(4) + start, "b": np.arange(4) - start - 1})
        made += [libasdf.open(path)[name].to_dask() for name in "ab"]
    assert_same(sum(made).compute(), 4 * np.arange(4) - 2)
