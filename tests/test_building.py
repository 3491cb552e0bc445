"""The weaver, the choice of compiler, what a wheel holds, and the launcher."""

import ast
import contextlib
import modulefinder
import os
import re
import runpy
import shutil
import subprocess
import sys
import textwrap
import tomllib
from pathlib import Path

import pytest
from setuptools import Extension
from setuptools.errors import PlatformError

import run
from building import compilers
from building.sources import WeaveError, kernel_sources, parse
from building.weave import weave
from navplugin import _kernels

ROOT = Path(__file__).parent.parent
HEADER = "from navplugin.native.dialect import kernel\n"
posix_only = pytest.mark.skipif(os.name != "posix", reason="setuptools heeds CC only on POSIX")


@pytest.fixture
def woven(tmp_path):
    """Weaves a package of kernel sources, given by name, and returns the module. Each one's text starts on line 2."""

    def weave_sources(**sources):
        package = tmp_path / "game"
        package.mkdir(exist_ok=True)
        for name, text in sources.items():
            (package / f"{name}.py").write_text(HEADER + textwrap.dedent(text).lstrip())
        return weave(package, tmp_path / "woven")

    return weave_sources


@pytest.fixture
def checkout(tmp_path):
    """A copy of the project's sources, with nothing built."""
    copy = tmp_path / "checkout"
    for folder in ("building", "demo_ship", "models", "navplugin"):
        if (ROOT / folder).exists():
            shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("*.so", "*.pyd", "__pycache__"))
    for file in ("LICENSE", "MANIFEST.in", "README.md", "pyproject.toml", "run.py", "setup.py"):
        shutil.copy(ROOT / file, copy)
    return copy


def python(*arguments, cwd):
    return subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True, timeout=120)


def code_of(path):
    """Returns a woven file without the comments that give each line's place."""
    return re.sub("  # from .*", "", path.read_text())


def append(path, text):
    path.write_text(path.read_text(encoding="utf-8") + text, encoding="utf-8")


def test_a_source_is_woven_after_those_that_it_imports(woven):
    text = woven(
        early="""
            from game.late import SIDE
            AREA: Final = SIDE * SIDE
            @kernel
            def area() -> float:
                return AREA
        """,
        late="SIDE: Final = 1.5\ndef side() -> float:\n    return SIDE",
    ).read_text()
    assert text.index("def side") < text.index("def area") < text.index("return 2.25")


@pytest.mark.parametrize(("formula", "value"), [("3 * 0", 0), ("-BASE", -4), ("(BASE + 1) / 2 - 1", 1.5)])
def test_constants_are_worked_out(woven, formula, value):
    code = woven(sums=f"BASE: Final = 4\nRESULT: Final = {formula}")
    assert repr(runpy.run_path(str(code))["RESULT"]) == str(value)


def test_structs_and_their_lists_are_declared_as_c(woven):
    module = woven(
        shapes="""
            @struct
            class Disc:
                radius: float
                kind: Byte
            class Pile:
                discs: List[Disc]
        """
    )
    declarations = code_of(module.with_suffix(".pxd"))
    assert "cdef struct Disc:\n    c_float radius\n    c_Byte kind\n" in declarations
    assert "cdef struct Disc_list:" in declarations
    assert "@cython.cclass\nclass Pile:\n    discs: Disc_list" in code_of(module)


def test_weaving_again_touches_the_module_only_if_the_code_changed(woven):
    module = woven(sizes="SIDE: Final = 1")
    os.utime(module, (1000, 1000))
    assert woven(sizes="SIDE: Final = 1  # metres").stat().st_mtime == 1000
    assert woven(sizes="SIDE: Final = 2").stat().st_mtime > 1000


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("SIDE = 3", r"line 2: expected .*`NAME: Final = \.\.\.`"),
        ("import math", r"line 2: expected `from \.\.\. import`"),
        ("print('hello')", "line 2: expected"),
        ("from game.other import span as gap", "line 2: .* without `as`"),
        ("AREA: Final = SIDE * 2", "line 2: cannot work out `SIDE`"),
        ("MASK: Final = 1 << 4", "line 2: cannot work out `1 << 4`"),
        ("NAME: Final = 'door'", "line 2: cannot work out `'door'`"),
        ("class Row:\n    cells: Annotated[Array[int], WIDTH]", "line 3: cannot work out `WIDTH`"),
        ("@kernel\ndef rest():\n    pass", "line 3: the kernel rest needs a return annotation"),
        ("def halve():\n    sizes[draw()] //= 2", "line 3: `//=` and `%=` take a name or a field"),
        ("class Rows:\n    rows: Owned[Array[List[int]]]", "line 2: the items of .* own memory"),
        ("def twin():\n    deep_copy(Owned[Array[int]], a, b)", "line 3: the length of .* is unknown"),
    ],
)
def test_a_fault_is_reported_with_its_file_and_line(woven, source, message):
    with pytest.raises(WeaveError, match=rf"faulty\.py, {message}"):
        woven(faulty=source)


def test_a_name_defined_twice_is_reported_with_both_files(woven):
    with pytest.raises(WeaveError, match=r"second\.py, line 2: SIDE is also defined in .*first\.py"):
        woven(first="SIDE: Final = 1", second="SIDE: Final = 2")


def test_circular_imports_are_reported(woven):
    with pytest.raises(WeaveError, match=r"game\.hen imports game\.egg"):
        woven(hen="from game.egg import lay", egg="from game.hen import hatch")


def test_a_syntax_error_names_its_file(woven):
    with pytest.raises(SyntaxError, match=r"broken\.py, line 2"):
        woven(broken="def (")


def imported_names(path, module=None):
    """Returns each name that a file imports, from one module or from any, with the module that it comes from."""
    imports = [node for node in ast.walk(parse(path)) if isinstance(node, ast.ImportFrom)]
    return {each.name: node.module for node in imports if module in (None, node.module) for each in node.names}


def test_the_stub_promises_only_what_the_extension_has():
    assert [name for name in imported_names(ROOT / "navplugin/_kernels.pyi") if not hasattr(_kernels, name)] == []


def test_no_layer_reaches_a_later_one_through_the_extension():
    contract = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"][0]
    depths = {name: depth for depth, layer in enumerate(contract["layers"]) for name in layer.split(" | ")}
    homes = imported_names(ROOT / "navplugin/_kernels.pyi")
    for path in ROOT.glob("navplugin/*/*.py"):
        for name in imported_names(path, "navplugin._kernels"):
            home = homes.get(name, "navplugin.native")  # the weaver's own names are of the lowest layer
            assert depths[home.split(".")[1]] >= depths[path.parent.name], f"{path} imports {name}"


def test_an_unbuilt_checkout_says_how_to_build(checkout):
    result = python("-S", "-E", "-c", "import navplugin", cwd=checkout)  # -S hides any installed copy
    assert "kernels are not compiled" in result.stderr


def test_a_wheel_gets_the_python_modules_and_models_but_no_kernel_source(checkout):
    result = python("setup.py", "build_py", "--build-lib", "packed", cwd=checkout)
    assert result.returncode == 0, result.stderr
    packed = {path.relative_to(checkout / "packed") for path in checkout.glob("packed/**/*.*")}
    modules = {*checkout.glob("navplugin/**/*.py"), *checkout.glob("demo_ship/**/*.py")}
    interpreted = {path.relative_to(checkout) for path in modules - set(kernel_sources(checkout / "navplugin"))}
    models = {Path("demo_ship/models", path.name) for path in checkout.glob("models/*.glb")}
    assert packed == interpreted | models | {Path("navplugin/py.typed")}
    assert Path("navplugin/world/world.py") in packed
    assert Path("navplugin/search/astar.py") not in packed


def test_a_freezer_that_reads_imports_finds_all_that_a_game_needs():
    finder = modulefinder.ModuleFinder([str(ROOT)])
    finder.import_hook("navplugin")
    found = {Path(module.__file__) for module in finder.modules.values() if module.__file__}
    command = {ROOT / "navplugin/__main__.py", *ROOT.glob("navplugin/cli/*.py"), *ROOT.glob("navplugin/panda/viewer/*")}
    needed = set(ROOT.glob("navplugin/**/[a-z]*.py")) - set(kernel_sources(ROOT / "navplugin")) - command
    assert needed - found == set()
    assert "numpy._core._exceptions" in finder.badmodules  # which means asked for, and not on this path


@posix_only
@pytest.mark.parametrize("compiler", ["no-such-compiler", "false"])
def test_the_backend_asks_for_zig_where_the_compiler_is_missing_or_broken(checkout, monkeypatch, compiler):
    monkeypatch.setenv("CC", compiler)
    ask = "from building.backend import *; print(get_requires_for_build_wheel(), get_requires_for_build_editable())"
    result = python("-c", ask, cwd=checkout)
    assert result.stdout.splitlines()[-1].count("ziglang") == 2, result.stderr


@posix_only
def test_zig_is_not_asked_for_where_the_compiler_works(monkeypatch):
    monkeypatch.setenv("CC", "true")
    monkeypatch.setenv("LDSHARED", "true")
    assert compilers.compiler_requirements() == []


def test_missing_python_headers_are_named(monkeypatch, tmp_path):
    monkeypatch.setattr(compilers, "has_working_compiler", lambda: False)
    monkeypatch.setattr(compilers.sysconfig, "get_path", lambda name: str(tmp_path))
    with pytest.raises(PlatformError, match=r"no Python\.h .* python3-dev"):
        compilers.compiler_requirements()


def test_zig_builds_for_any_processor_and_fuses_no_arithmetic():
    extension = Extension("kernels", ["kernels.c"], define_macros=[("Py_LIMITED_API", "0x030B0000")])
    command = compilers.zig_command(extension, Path("kernels.so"))
    assert {"-ffp-contract=off", "-mcpu=baseline", "-DPy_LIMITED_API=0x030B0000"} <= set(command)


@pytest.fixture
def steps(checkout, monkeypatch):
    """Prepares the copy for a command with pip left out, and returns the steps that the launcher took."""
    taken = []
    for name, value in {"ROOT": checkout, "VENV": checkout / ".venv", "PYTHON": checkout / ".venv/python"}.items():
        monkeypatch.setattr(run, name, value)

    def pretend(doing, *command):
        taken.append(doing)
        run.VENV.mkdir(exist_ok=True)
        for made in (run.PYTHON, run.VENV / "pip"):
            made.touch()
        if "--editable" in command:
            (checkout / "navplugin/_kernels.abi3.so").touch()

    def prepare(command):
        taken.clear()
        run.prepare(command)
        return taken

    monkeypatch.setattr(run, "call", pretend)
    return prepare


def test_the_launcher_does_each_step_once(steps):
    assert steps("demo") == ["making .venv", "installing packages", "compiling the kernels"]
    assert steps("test") == ["installing packages"]
    assert steps("demo") == steps("test") == []


def test_the_launcher_compiles_again_only_when_it_must(steps, checkout):
    steps("test")
    append(checkout / "navplugin/world/world.py", "\nUNUSED = 1\n")
    assert steps("test") == []
    append(checkout / "navplugin/search/astar.py", "\nUNUSED: Final = 1\n")
    assert steps("test") == ["compiling the kernels"]
    (checkout / "navplugin/_kernels.abi3.so").unlink()
    assert steps("test") == ["compiling the kernels"]


def test_a_quick_build_serves_the_tests_but_not_the_demo(steps, checkout):
    steps("demo")
    steps("test")
    append(checkout / "navplugin/search/astar.py", "\nUNUSED: Final = 1\n")
    assert steps("build") == ["installing packages", "compiling the kernels quickly"]
    assert steps("build") == steps("test") == []
    assert steps("demo") == ["compiling the kernels"]


def test_the_launcher_shows_each_stage_of_a_build_and_stops_at_a_failure(capfd):
    build = "from building.progress import begin_stage; begin_stage('weaving'); import time; time.sleep(1); exit(3)"
    with contextlib.chdir(ROOT), pytest.raises(SystemExit, match="compiling failed"):
        run.call("compiling", sys.executable, "-c", build)
    assert re.match(r"run\.py: compiling\n(.*\n)* +\d+ s  weaving\n", capfd.readouterr().err)


def test_the_launcher_explains_itself_and_installs_nothing_for_an_unknown_command(checkout):
    result = python("run.py", "play", cwd=checkout)
    assert result.returncode == 2
    assert "python run.py demo" in result.stderr
    assert not (checkout / ".venv").exists()


def test_the_quick_sample_takes_the_first_case_of_each_files_first_test(tmp_path):
    cases = "import pytest\n@pytest.mark.parametrize('case', [1, 2])\ndef test_a(case): pass\n"
    (tmp_path / "test_long.py").write_text(cases + "".join(f"def test_{name}(): pass\n" for name in "bcde"))
    (tmp_path / "test_short.py").write_text("def test_z(): pass")
    result = python("-m", "pytest", "-pbuilding.sampling", "--collect-only", "-q", tmp_path, cwd=ROOT)
    names = [line.partition("::")[2] for line in result.stdout.splitlines() if "::" in line]
    assert names == ["test_a[1]", "test_z"], result.stdout
