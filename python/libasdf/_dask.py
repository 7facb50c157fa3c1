"""Lazy arrays as Dask arrays, and Dask arrays into a file."""

import math
import pickle
from collections.abc import Iterator
from typing import Any

import dask.array
import numpy as np
from dask.array.core import slices_from_chunks
from dask.base import get_scheduler, named_schedulers, tokenize

from ._draft import Draft
from ._writer import Writer

# How many bytes of chunks are fetched at a time from workers in other processes.
BATCH = 128 << 20


def token_of(array: Any) -> object:
    """Equal for one array of one version of a file."""
    return pickle.dumps(array)


def to_dask(array: Any, chunks: Any, is_masked: bool) -> Any:
    meta = (np.ma if is_masked else np).empty((0,) * array.ndim, array.dtype)
    name = f"asdf-{tokenize(array, chunks)}"
    return dask.array.from_array(array, chunks, name, asarray=False, fancy=False, meta=meta)


def store(draft: Draft, arrays: list[Any]) -> None:
    """Saves a draft whose pending arrays are these, with few chunks in memory at a time."""
    with Writer._of(draft) as writer:
        targets = [writer[array] for array in arrays]
        if get_scheduler(collections=arrays) in (
            named_schedulers["threads"],
            named_schedulers["sync"],
        ):
            dask.array.store(arrays, targets, lock=False)
            return
        # Only this process can reach the writer.
        for batch in _batches(arrays, targets):
            chunks = dask.compute(*(chunk for _, _, chunk in batch))
            for (target, key, _), chunk in zip(batch, chunks, strict=True):
                target[key] = chunk


def _batches(arrays: list[Any], targets: list[Any]) -> Iterator[list[tuple[Any, Any, Any]]]:
    batch, size = [], 0
    for array, target in zip(arrays, targets, strict=True):
        for key, chunk in zip(
            slices_from_chunks(array.chunks), array.to_delayed().flat, strict=True
        ):
            batch.append((target, key, chunk))
            size += array.itemsize * math.prod(part.stop - part.start for part in key)
            if size >= BATCH:
                yield batch
                batch, size = [], 0
    yield batch
