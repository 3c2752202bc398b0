"""Names for the array types that compiled code passes around."""

import numpy as np
from numpy.typing import NDArray

Singles = NDArray[np.float32]
Doubles = NDArray[np.float64]
Integers = NDArray[np.int64]
Pixels = NDArray[np.uint8]
