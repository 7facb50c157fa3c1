"""An array that is written after the tree."""

import operator
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import DTypeLike


class Pending:
    """Stands in a tree for an array whose elements are given later."""

    def __init__(self, shape: Iterable[int], dtype: "DTypeLike") -> None:
        self.shape, self.dtype = tuple(map(operator.index, shape)), np.dtype(dtype)
