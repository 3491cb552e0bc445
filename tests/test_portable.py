"""The arithmetic that gives the same bits on every platform."""

import math
import random

import pytest

from navplugin._kernels import arctan2, cosine, dist, hypot, sine, tangent


def ulps(found, expected):
    return abs(found - expected) / math.ulp(expected)


@pytest.mark.parametrize(
    ("own", "theirs", "most"), [(sine, math.sin, 2), (cosine, math.cos, 2), (tangent, math.tan, 4)]
)
def test_circular_functions_agree_with_libm(own, theirs, most):
    rng = random.Random(0)
    angles = [rng.uniform(-size, size) for size in (1e-9, 1, 7, 1e3, 1e6) for _ in range(4000)]
    assert max(ulps(own(each), theirs(each)) for each in angles) <= most


def test_right_angles_leave_only_the_rounding_of_pi():
    assert (sine(0), cosine(0), sine(math.pi / 2), cosine(math.pi)) == (0, 1, 1, -1)
    assert (sine(math.pi), cosine(math.pi / 2)) == (1.2246467991473532e-16, 6.123233995736766e-17)


def test_any_finite_angle_gives_a_direction():
    for angle in (1.1e6, -3e9, 1e17, -1e100, 1.7e308):
        assert hypot(sine(angle), cosine(angle)) == pytest.approx(1)
    assert sine(-3e9) == pytest.approx(math.sin(-3e9), abs=1e-6)
    assert math.isnan(sine(math.inf)) and math.isnan(cosine(math.nan))


def test_arctangent_agrees_with_libm():
    rng = random.Random(0)
    vectors = [(rng.uniform(-size, size), rng.uniform(-1, 1)) for size in (1e-9, 0.3, 1, 1e9) for _ in range(5000)]
    assert max(ulps(arctan2(y, x), math.atan2(y, x)) for y, x in vectors) <= 2


def test_arctangent_is_exact_along_axes_and_diagonals():
    for y in (-2.0, -0.0, 0.0, 2.0):
        for x in (-2.0, -0.0, 0.0, 2.0):
            assert arctan2(y, x).hex() == math.atan2(y, x).hex()


def test_lengths():
    assert (hypot(3, -4), hypot(1, 2, 2), dist((1, 1), [4, 5]), dist((0, 0, 0.1), (0, 0, 0))) == (5, 3, 5, 0.1)
    with pytest.raises(ValueError, match="dimensions"):
        dist((0, 0), (0, 0, 0))
