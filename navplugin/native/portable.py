"""Trigonometry and lengths that give the same bits on every platform.

IEEE 754 fixes the results of + - * / and the square root. It leaves the rest to each C library, and Python's `hypot`
changes with its version. One differing bit soon moves a whole crowd, so whatever decides a run uses these instead.
"""

from typing import Any, Final

from navplugin.native.dialect import fabs, floor, kernel, sqrt, to_int
from navplugin.native.geometry import PI

# A right angle in three parts. The first two have 33 bits, so their multiples are exact up to `MOST_RADIANS`.
RIGHT_ANGLE_HIGH: Final = 1.5707963267341256
RIGHT_ANGLE_MIDDLE: Final = 6.077100506303966e-11
RIGHT_ANGLE_LOW: Final = 2.0222662487959506e-21
MOST_RADIANS: Final = 1e6
ATAN_QUARTER: Final = 0.24497866312686414
ATAN_HALF: Final = 0.4636476090008061


@kernel
def sine_series(x: float) -> float:
    """Return the sine of at most an eighth of a turn, by Taylor's series."""
    s = x * x
    tail = -1.0 / 39916800.0 + s * (1.0 / 6227020800.0 + s * (-1.0 / 1307674368000.0 + s * (1.0 / 355687428096000.0)))
    return x + x * s * (-1.0 / 6.0 + s * (1.0 / 120.0 + s * (-1.0 / 5040.0 + s * (1.0 / 362880.0 + s * tail))))


@kernel
def cosine_series(x: float) -> float:
    """Return the cosine of the same."""
    s = x * x
    tail = -1.0 / 3628800.0 + s * (1.0 / 479001600.0 + s * (-1.0 / 87178291200.0 + s * (1.0 / 20922789888000.0)))
    return 1.0 + s * (-0.5 + s * (1.0 / 24.0 + s * (-1.0 / 720.0 + s * (1.0 / 40320.0 + s * tail))))


@kernel
def arctangent_series(x: float) -> float:
    """Return the arctangent of at most 0.2, by Taylor's series."""
    s = x * x
    tail = 1.0 / 13.0 + s * (-1.0 / 15.0 + s * (1.0 / 17.0 + s * (-1.0 / 19.0 + s * (1.0 / 21.0))))
    return x + x * s * (-1.0 / 3.0 + s * (0.2 + s * (-1.0 / 7.0 + s * (1.0 / 9.0 + s * (-1.0 / 11.0 + s * tail)))))


@kernel
def sine_ahead(angle: float, right_angles: int) -> float:
    """Return the sine of an angle plus some right angles. Beyond `MOST_RADIANS`, the angle is rounded first."""
    while fabs(angle) > MOST_RADIANS:
        angle -= 2 * PI * floor(angle / (2 * PI))
    if angle != angle:
        return angle
    whole = floor(angle * (2 / PI) + 0.5)
    rest = angle - whole * RIGHT_ANGLE_HIGH - whole * RIGHT_ANGLE_MIDDLE - whole * RIGHT_ANGLE_LOW
    quadrant = to_int(whole) + right_angles
    value = cosine_series(rest) if quadrant & 1 else sine_series(rest)
    return -value if quadrant & 2 else value


@kernel
def sin(angle: float) -> float:
    """Return the sine of an angle in radians."""
    return sine_ahead(angle, 0)


@kernel
def cos(angle: float) -> float:
    """Return the cosine of an angle in radians."""
    return sine_ahead(angle, 1)


@kernel
def angle_in_octant(rise: float, run: float) -> float:
    """Return the arctangent of a slope from 0 to 1, as that of a known slope plus the small angle between the two."""
    if rise <= 0.2 * run:
        return arctangent_series(rise / run) if rise > 0 else 0.0
    slope, known = 1.0, PI / 4
    if rise < 0.37 * run:
        slope, known = 0.25, ATAN_QUARTER
    elif rise < 0.72 * run:
        slope, known = 0.5, ATAN_HALF
    return known + arctangent_series((rise - slope * run) / (run + slope * rise))


@kernel
def has_minus(value: float) -> bool:
    """Say whether a number is negative, or is the zero that is."""
    return value < 0 or (value == 0 and 1.0 / value < 0)


@kernel
def atan2(y: float, x: float) -> float:
    """Return the direction of a finite vector, from -PI to PI."""
    if fabs(y) > fabs(x):
        angle = angle_in_octant(fabs(x), fabs(y))
        angle = PI / 2 + angle if x < 0 else PI / 2 - angle
    else:
        angle = angle_in_octant(fabs(y), fabs(x))
        angle = PI - angle if has_minus(x) else angle
    return -angle if has_minus(y) else angle


def sine(angle: float) -> float:
    """Stand in for `math.sin`."""
    return sin(angle)


def cosine(angle: float) -> float:
    """Stand in for `math.cos`."""
    return cos(angle)


def tangent(angle: float) -> float:
    """Stand in for `math.tan`."""
    return sin(angle) / cos(angle)


def arctan2(y: float, x: float) -> float:
    """Stand in for `math.atan2`."""
    return atan2(y, x)


def hypot(x: float, y: float, z: float = 0.0) -> float:
    """Stand in for `math.hypot`."""
    return sqrt(x * x + y * y + z * z)


def dist(a: Any, b: Any) -> float:
    """Stand in for `math.dist`."""
    count: int = len(a)
    if len(b) != count:
        raise ValueError("both points must have the same number of dimensions")
    squares = 0.0
    for axis in range(count):
        start: float = a[axis]
        end: float = b[axis]
        squares += (end - start) * (end - start)
    return sqrt(squares)
