"""Short names for types."""

import os
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Path: TypeAlias = str | os.PathLike[str]
#: What scikit-learn takes for `X` or `y`: a list, an array, a sparse matrix or a data frame.
Data: TypeAlias = Any
