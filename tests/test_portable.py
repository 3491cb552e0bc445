"""The arithmetic that gives the same bits on every platform."""

import ast
import math
import random
from pathlib import Path

import numpy as np
import pytest

from navplugin._kernels import arctan2, cosine, dist, hypot, sine, tangent
from navplugin.native.matrices import determinant, inverse, lengths, product, total

PACKAGE = Path(__file__).parent.parent / "navplugin"
ONLY_SHOWN = ("cli/", "panda/overlay/", "panda/viewer/", "panda/quads", "panda/sketching")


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


def test_linear_algebra_agrees_with_numpy():
    rng = np.random.default_rng(0)
    points, transform = rng.normal(size=(5, 7, 4)), np.column_stack([rng.normal(size=(4, 3)), (0, 0, 0, 1)])
    for rows in (points, points[0, 0]):
        for by in (transform, transform[0]):
            assert product(rows, by) == pytest.approx(rows @ by)
    assert lengths(points[..., :3]) == pytest.approx(np.linalg.norm(points[..., :3], axis=2))
    assert total(points) == pytest.approx(points.sum(0))
    assert total(points[:0, 0]).tolist() == [0, 0, 0, 0]
    assert determinant(transform) == pytest.approx(np.linalg.det(transform))
    for matrix in (transform, transform[:3, :3]):
        assert inverse(matrix) == pytest.approx(np.linalg.inv(matrix))
    assert np.isnan(inverse(np.ones((3, 3)))).all()


def is_unportable(node):
    """Say whether code goes to a BLAS, to the C library's `pow`, or to complex arithmetic, which may be fused."""
    match node:
        case ast.BinOp(op=ast.MatMult()) | ast.Call(func=ast.Name(id="complex" | "pow") | ast.Attribute(attr="mean")):
            return True
        case ast.BinOp(op=ast.Pow(), left=base):  # the constants' powers are exact
            return not (isinstance(base, ast.Constant) or ast.unparse(base).isupper())
    return False


def test_no_operator_depends_on_the_platform():
    """Ruff bans the functions that do, but cannot ban an operator."""
    found = [
        f"{name}, line {node.lineno}: {ast.unparse(node)}"
        for path in PACKAGE.rglob("*.py")
        if not (name := path.relative_to(PACKAGE).as_posix()).startswith(ONLY_SHOWN)
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if is_unportable(node)
    ]
    assert found == []
