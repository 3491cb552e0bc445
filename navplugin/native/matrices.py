"""Linear algebra that gives the same bits on every platform, as `portable.py` does for single numbers.

numpy hands `@` and `linalg` to whichever BLAS it was built with, and adds up in an order that depends on its version
and on the processor. Only its + - * / and square root, item by item, are the same everywhere.
"""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]


def product(rows: NDArray[Any], by: Any) -> Floats:
    """Stand in for `rows @ by`, where `by` is a short vector, or a matrix with few rows."""
    spread = (None,) * (np.ndim(by) - 1)
    result: Floats = rows[..., 0, *spread] * by[0]
    for index in range(1, len(by)):
        result += rows[..., index, *spread] * by[index]
    return result


def dots(first: Floats, second: Floats) -> Floats:
    """Return the dot products of vectors in space, which lie along the last axis."""
    terms = first * second
    return terms[..., 0] + terms[..., 1] + terms[..., 2]


def lengths(vectors: Floats) -> Floats:
    """Return the lengths of the same."""
    return np.sqrt(dots(vectors, vectors))


def total(values: Floats) -> Floats:
    """Return the sum along the first axis, taken in order."""
    found: Floats = np.add.accumulate(values)[-1] if len(values) else np.zeros(values.shape[1:])
    return found


def determinant(matrix: Floats) -> float:
    """Return that of a matrix's first three rows and columns."""
    (a, b, c), (d, e, f), (g, h, i) = matrix[:3, :3].tolist()
    return float(a * (e * i - f * h) + b * (f * g - d * i) + c * (d * h - e * g))


def inverse(matrix: Floats) -> Floats:
    """Return the inverse of a 3 x 3 matrix, or of a 4 x 4 transform of rows. That of a singular one is NaN."""
    (a, b, c), (d, e, f), (g, h, i) = matrix[:3, :3].tolist()
    adjugate = [
        (e * i - f * h, c * h - b * i, b * f - c * e),
        (f * g - d * i, a * i - c * g, c * d - a * f),
        (d * h - e * g, b * g - a * h, a * e - b * d),
    ]
    found = np.eye(len(matrix))
    found[:3, :3] = np.array(adjugate) / (determinant(matrix) or math.nan)
    if len(matrix) == 4:
        found[3, :3] = -product(matrix[3, :3], found[:3, :3])
    return found
