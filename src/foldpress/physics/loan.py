"""Changes to MuJoCo's arrays that last for one attempt at a step."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike


class Loan:
    """Puts back all that was changed through it, so the user's model and data are as they were."""

    def __init__(self) -> None:
        self._before: list[tuple[np.ndarray, Any, np.ndarray]] = []

    def __enter__(self) -> "Loan":
        return self

    def __exit__(self, *_: object) -> None:
        for array, index, values in reversed(self._before):
            array[index] = values

    def put(self, array: np.ndarray, index: Any, values: ArrayLike) -> None:
        self._before.append((array, index, array[index].copy()))
        array[index] = values

    def add(self, array: np.ndarray, index: Any, values: ArrayLike) -> None:
        self.put(array, index, array[index] + values)

    def scale(self, array: np.ndarray, index: Any, factor: ArrayLike) -> None:
        self.put(array, index, array[index] * factor)
