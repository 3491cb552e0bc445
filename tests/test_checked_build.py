"""The checked build stops at a fault that has been planted in a kernel, and says where it is."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from building.checked import runtime_library, sanitizer_environment

ROOT = Path(__file__).parent.parent
pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not runtime_library("libasan.so"), reason="it needs Linux, and GCC's sanitizer"
)
SOURCE = """\
from navplugin.native.dialect import kernel

@struct
class Row:
    cells: Annotated[Array[int], 4]
    after: int

@struct
class Run:
    items: Array[int]
    size: int

@kernel
def first_two(values: Array[int]) -> Run:
    return Run(values, 2)

@kernel
def at(values: Array[int], index: int) -> int:
    return values[index]  # passed

def in_list(index: int) -> int:
    values = blank(List[int])
    append(int, ref(values), 7)
    return values.items[index]  # in_list

def in_struct(index: int) -> int:
    row = blank(Row)
    row.cells[index] = 7  # in_struct
    return row.cells[index]

def in_run(index: int) -> int:
    run = first_two(allocate(int, 9))
    return run.items[index] + 7  # in_run

def in_block(index: int) -> int:
    return at(allocate(int, 3), index) + 7

def in_part_of_block(index: int) -> int:
    return at(allocate(int, 3) + 2, index) + 7

def after_growth(size: int) -> int:
    values = blank(List[int])
    append(int, ref(values), 7)
    first = ref(values.items[0])
    resize(int, ref(values), size)
    return value_of(first)
"""


def line_of(mark):
    number = next(number for number, line in enumerate(SOURCE.splitlines(), 1) if line.endswith(f"# {mark}"))
    return f"navplugin/planted.py, line {number}: "


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Makes a project whose one kernel source is SOURCE, builds it checked, and returns a way to run code on that."""
    root = tmp_path_factory.mktemp("project")
    shutil.copytree(ROOT / "building", root / "building")
    shutil.copy(ROOT / "setup.py", root)
    for folder in ("models", "navplugin"):
        (root / folder).mkdir()
        (root / folder / "__init__.py").touch()
    (root / "navplugin/planted.py").write_text(SOURCE)
    subprocess.run([sys.executable, "-m", "building.checked", "-c", "import navplugin._kernels"], cwd=root, check=True)
    assert not list(root.glob("navplugin/*.so")), "the checkout's own build is left alone"
    return lambda code: subprocess.run(
        [sys.executable, "-S", "-c", f"from navplugin._kernels import *; {code}"],
        cwd=root / "build/checked",
        env=os.environ | sanitizer_environment(),
        capture_output=True,
        text=True,
    )


def test_indices_within_bounds_pass(python):
    result = python("print(in_list(0), in_struct(3), in_run(1), in_block(2), in_part_of_block(-2), after_growth(8))")
    assert result.stdout.split() == ["7"] * 6, result.stderr


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("in_list(1)", line_of("in_list") + "values.items[index]: index 1 is out of bounds for 1 items"),
        ("in_list(-1)", line_of("in_list") + "values.items[index]: index -1"),
        ("in_struct(4)", line_of("in_struct") + "row.cells[index]: index 4 is out of bounds for 4 items"),
        ("in_run(2)", line_of("in_run") + "run.items[index]: index 2 is out of bounds for 2 items"),
        ("in_block(3000)", line_of("passed") + "values[index]: index 3000 is out of bounds for 3 items"),
        ("in_part_of_block(1)", line_of("passed") + "values[index]: index 1 is in memory that is freed, or beyond"),
        ("after_growth(9)", "AddressSanitizer: heap-use-after-free"),
    ],
)
def test_a_fault_stops_the_process_and_is_named(python, call, message):
    result = python(call)
    assert result.returncode != 0
    assert message in result.stderr
