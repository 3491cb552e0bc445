"""What a kernel's arithmetic means once compiled, and the place that each tool names for it."""

import importlib.util
import itertools
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from building.compilers import has_working_compiler

pytestmark = pytest.mark.skipif(
    not importlib.util.find_spec("ziglang") and not has_working_compiler(), reason="it needs a C compiler"
)
ROOT = Path(__file__).parent.parent
HEADER = '"""A docstring\n\nof some lines."""\n\nfrom navplugin.native.dialect import kernel\n\n'
SUMS = '''\
EIGHT: Final = 8

@kernel
def quotient(value: Long, divisor: Long) -> Long:
    """Divide.

    Round down.
    """
    # a comment, which the weaver drops

    return value // divisor  # here

def divided(value: Long, divisor: Long) -> object:
    return (
        quotient(value, divisor),
        value % divisor,
    )

def by_constants(value: int) -> object:
    return value // EIGHT, value % EIGHT, value // 3, value % 3, value // -4, value % -4, -value // 2 * 3, value % 1

def in_place(value: int, divisor: int) -> object:
    rest = value
    value //= divisor
    rest %= divisor
    return value, rest

@struct
class Pair:
    first: int
    second: int

def is_same_pair(first: int, second: int) -> bool:
    known, given = Pair(1, 2), Pair(first, second)
    return has_same_bytes(ref(known), ref(given))

def prefetched(thing: object) -> object:
    for address in range(-4, 4):
        prefetch(address * 4096, 5000)
    return address_of(thing)

@struct
class Shelf:
    label: int
    books: List[int]

@struct
class Case:
    shelves: List[Shelf]
    ends: Annotated[Array[Shelf], 2]

@kernel
def fill(case: Ref[Case], count: int) -> None:
    resize(Shelf, ref(case.shelves), count)
    for index in range(count):
        case.shelves.items[index].label = count
        append(int, ref(case.shelves.items[index].books), 10 * count + index)
    append(int, ref(case.ends[1].books), count)

def copied(count: int, former: int) -> object:
    source, target, before = blank(Case), blank(Case), memory_held()
    fill(ref(source), count)
    fill(ref(target), former)
    deep_copy(Case, ref(source), ref(target))
    source.shelves.items[0].books.items[0] = -1
    release(Case, ref(source))
    seen = [target.ends[1].books.items[0]]
    for index in range(target.shelves.size):
        seen.append([target.shelves.items[index].label, target.shelves.items[index].books.items[0]])
    release(Case, ref(target))
    return seen, target.shelves.size, memory_held() - before

class Library:
    case: Case
    index: Owned[Array[int]]
    loan: Borrowed[Case]

    def __init__(self) -> None:
        fill(ref(self.case), 3)
        self.index, self.loan = allocate(int, 99), self.case

def doubled(numbers: object) -> object:
    pairs, seen = blank(List[Pair]), []
    for each in numbers:
        append(Pair, ref(pairs), Pair(*each))
    for pair in refs_of(pairs):
        pair.first *= 2
    for twin in items_of(pairs):
        twin.second = 0
        append(Pair, ref(pairs), twin)
    for twin in items_of(pairs):
        seen.append([twin.first, twin.second])
    free(pairs.items)
    return seen

def held() -> float:
    return memory_held()
'''


def build(root, source):
    """Make a project of two kernel sources, and compile it as `run.py build` does."""
    shutil.copytree(ROOT / "building", root / "building")
    shutil.copy(ROOT / "setup.py", root)
    for folder in ("models", "navplugin"):
        (root / folder).mkdir()
        (root / folder / "__init__.py").touch()
    (root / "navplugin/earlier.py").write_text(HEADER + "def nothing() -> None:\n    pass\n")
    (root / "navplugin/planted.py").write_text(HEADER + source)
    command = [sys.executable, "setup.py", "--quiet", "build_ext", "--inplace", "--quick"]
    return subprocess.run(command, cwd=root, capture_output=True, text=True)


def place_in(source):
    lines = (HEADER + source).splitlines()
    return f"navplugin/planted.py:{next(number for number, line in enumerate(lines, 1) if line.endswith('# here'))}"


def program(code):
    return [sys.executable, "-S", "-c", f"import json; from navplugin._kernels import *; print(json.dumps({code}))"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    result = build(root, SUMS)
    assert result.returncode == 0, result.stderr
    return root


def evaluate(project, code):
    return json.loads(subprocess.check_output(program(code), cwd=project))


@pytest.mark.parametrize(("function", "large"), [("divided", 2**40 + 1), ("in_place", 2**31 - 1)])
def test_quotients_and_remainders_are_pythons_for_every_sign(project, function, large):
    pairs = list(itertools.product([-large, *range(-7, 8), large], [-large, -4, -3, -1, 1, 3, 4, large]))
    assert evaluate(project, f"[{function}(*pair) for pair in {pairs}]") == [list(divmod(*pair)) for pair in pairs]


def test_dividing_by_a_constant_is_pythons_too(project):
    expected = [[*divmod(each, 8), *divmod(each, 3), *divmod(each, -4), -each // 2 * 3, 0] for each in range(-20, 20)]
    assert evaluate(project, "[by_constants(each) for each in range(-20, 20)]") == expected


def test_structs_are_compared_to_their_last_byte(project):
    assert evaluate(project, "[is_same_pair(1, 2), is_same_pair(0, 2), is_same_pair(1, 2 + 2**30)]") == [1, 0, 0]


@pytest.mark.parametrize("former", [0, 2, 5])
def test_a_deep_copy_shares_nothing_and_all_of_it_is_released(project, former):
    assert evaluate(project, f"copied(2, {former})") == [[2, [2, 20], [2, 21]], 0, 0]


def test_a_class_frees_what_it_owns_and_not_what_it_borrows(project):
    assert evaluate(project, "[(Library(), held())[1] > 0, held()]") == [True, 0]


def test_a_loop_gives_addresses_or_copies_of_the_items_that_a_list_began_with(project):
    assert evaluate(project, "[doubled([]), doubled([(1, 2), (3, 4)])]") == [[], [[2, 2], [6, 4], [2, 0], [6, 0]]]


def test_an_objects_address_is_its_id_and_any_address_may_be_prefetched(project):
    assert evaluate(project, "prefetched(json) == id(json)")


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("gdb"), reason="it needs Linux and gdb")
def test_a_debugger_finds_a_line_of_the_source(project):
    (module,) = project.glob("navplugin/*.so")
    command = ["gdb", "-nx", "-batch", "-ex", f"info line {place_in(SUMS)}", module]
    answer = subprocess.run(command, capture_output=True, text=True).stdout
    assert "starts at address" in answer
    assert "kernels_quotient" in answer


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("@kernel\ndef one() -> int:\n    a = 1\n\n    return missing  # here\n", "undeclared name"),
        ("@kernel\ndef one(a: Ref[int]) -> None:\n    pass\n\n    store(a, 0.5)  # here\n", "Cannot assign"),
        ("@struct\nclass Row:\n    size: int\n\n    cell: Missing  # here\n", "'Missing' is not a type"),
        ("class Row:\n    size: int\n\n    cells: List[Missing]  # here\n", "'Missing' is not a type"),
        ("@kernel\ndef wrap(a: float) -> float:\n    return a % 3  # here\n", "Cannot assign type"),
        ("@kernel\ndef wrap(a: float) -> float:\n    return a // 2  # here\n", "Invalid operand types"),
    ],
)
def test_cython_names_the_source_of_an_error(tmp_path, source, complaint):
    result = build(tmp_path, source)
    assert result.returncode != 0
    assert f"\n{place_in(source)}: {complaint}" in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="the message is that of GCC and Clang")
def test_the_c_compiler_names_the_source_of_an_error(tmp_path, monkeypatch):
    monkeypatch.setenv("CFLAGS", "-Werror=div-by-zero")
    source = "def broken(value: int) -> int:\n\n    return value / 0  # here\n"
    result = build(tmp_path, source)
    assert result.returncode != 0
    assert any(line.startswith(f"{place_in(source)}:") and "error" in line for line in result.stderr.splitlines())
