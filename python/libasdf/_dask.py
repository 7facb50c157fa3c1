"""A lazy array as a Dask array."""

import pickle
from typing import Any

import dask.array
import numpy as np
from dask.base import tokenize

from ._array import Array


class Chunks:
    """Only what Dask needs of an array: given one with a `copy` method, it would read it all."""

    def __init__(self, array: Array) -> None:
        self.array, self.shape, self.dtype, self.ndim = array, array.shape, array.dtype, array.ndim

    def __getitem__(self, key: Any) -> Any:
        return self.array[key]


def to_dask(array: Array, chunks: Any) -> Any:
    meta = (np.ma if array.masked else np).empty((0,) * array.ndim, array.dtype)
    name = f"asdf-{tokenize(pickle.dumps(array), chunks)}"
    return dask.array.from_array(Chunks(array), chunks, name, asarray=False, fancy=False, meta=meta)
