"""Runs the demo or the tests from a checkout, on a machine that has only Python 3.11 or later.

    python run.py demo [flags]         play the demo; --help lists its flags
    python run.py test [pytest args]   run the tests on every core; with --quick, a sample that takes under a minute;
                                       with --checked, on kernels that check every index
    python run.py build                compile the kernels quickly and unoptimised, for the tests or a debugger
    python run.py freeze               freeze the demo into a program that needs no Python
    python run.py wheels [platforms]   on Linux, build the wheels for Windows, macOS and Linux in dist/
    python run.py windows [--quick]    on Linux, try the Windows wheel under Wine: the demo, lockstep and the tests
    python run.py dev                  install the linters and the benchmarks' peers

Each first makes .venv, installs what it needs there, and compiles the kernels if their sources have changed.
"""

import sys

if sys.version_info < (3, 11):  # noqa: UP036 (whichever Python the machine has may be running this)
    sys.exit("navplugin needs Python 3.11 or later, and this is Python " + sys.version.split()[0])

import contextlib
import hashlib
import os
import subprocess
import tomllib
from pathlib import Path

from building.progress import call_with_progress
from building.sources import WeaveError, kernel_sources

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
EXTRAS = {
    "demo": [],
    "test": ["zstd", "test"],
    "build": ["zstd", "test"],
    "freeze": ["freeze"],
    "wheels": ["wheels"],
    "windows": ["freeze", "wheels"],
    "dev": ["zstd", "test", "dev", "wheels", "bench"],
}
PIP_INSTALL = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
QUICK_BUILD = ["setup.py", "--quiet", "build_ext", "--inplace", "--quick"]
# A file's tests stay together and in order, since they share its fixtures, such as the one ShowBase of a process.
EVERY_CORE = ["--numprocesses=auto", "--dist=loadfile"]


def fingerprint(root: Path) -> str:
    """Return a digest of all that the compiled kernels depend on."""
    recipe = [root / "pyproject.toml", root / "setup.py", *sorted(root.glob("building/*.*"))]
    digest = hashlib.sha256(os.fsencode(root))  # an editable install names its folder
    for path in recipe + kernel_sources(root / "navplugin"):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def requirements(extras: list[str]) -> list[str]:
    """Return the packages that the project and some of its extras need, without the project itself."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    optional = [each for extra in extras for each in project["optional-dependencies"][extra]]
    return [each for each in project["dependencies"] + optional if not each.startswith("navplugin[")]


def call(doing: str, *command: str | Path) -> None:
    """Run one step of the preparation, and exit if it fails."""
    print(f"run.py: {doing}", file=sys.stderr, flush=True)
    if call_with_progress(command):
        sys.exit(f"run.py: {doing} failed; the messages above say why")


def says(stamp: Path, state: str) -> bool:
    """Say whether a stamp records this state."""
    return stamp.exists() and stamp.read_text(encoding="utf-8") == state


def reach(state: str, stamp: Path, doing: str, arguments: list[str]) -> None:
    """Run Python in .venv, unless the stamp says that this has already led to the state."""
    if not says(stamp, state):
        if stamp.exists():
            stamp.write_text("", encoding="utf-8")  # no state is known if this is cut short
        call(doing, PYTHON, *arguments)
        stamp.write_text(state, encoding="utf-8")


def compile_kernels(command: str) -> None:
    """Bring the kernels up to date. Only `build` leaves them unoptimised, and only `test` makes do with that."""
    stamp, optimised = VENV / "kernels.stamp", fingerprint(ROOT)
    quick = f"{optimised} quick"
    if not any(path.suffix in (".so", ".pyd") for path in ROOT.glob("navplugin/_kernels.*")):
        stamp.unlink(missing_ok=True)
    if command == "test" and says(stamp, quick):
        print("run.py: the kernels are unoptimised; `python run.py dev` optimises them", file=sys.stderr)
        return
    if command != "build" or not stamp.exists():  # the first build also installs the checkout in .venv
        reach(optimised, stamp, "compiling the kernels", [*PIP_INSTALL, "--no-deps", "--editable", str(ROOT)])
    if command == "build":
        with contextlib.chdir(ROOT):
            reach(quick, stamp, "compiling the kernels quickly", QUICK_BUILD)


def prepare(command: str) -> None:
    """Bring .venv and the kernels up to date for a command."""
    if not PYTHON.exists():
        call("making .venv", sys.executable, "-m", "venv", "--clear", VENV)
    elif not any(PYTHON.parent.glob("pip*")):  # making it was cut short, or it was made by a tool that omits pip
        call("adding pip to .venv", PYTHON, "-m", "ensurepip")
    packages = requirements(EXTRAS[command])
    reach("\n".join(packages), VENV / f"{command}.stamp", "installing packages", [*PIP_INSTALL, *packages])
    if command != "wheels":  # which compiles its own
        compile_kernels(command)


def launch(module: str, arguments: list[str]) -> int:
    """Run a module in .venv. Where it can, it takes this process's place, so that Ctrl-C and signals reach it alone."""
    command = [str(PYTHON), "-m", module, *arguments]
    if os.name == "posix":
        os.execv(PYTHON, command)
    return subprocess.call(command)


def main(arguments: list[str]) -> int:
    """Carry out a command line, and return its exit status."""
    command, *rest = arguments or [""]
    if command not in EXTRAS:
        wants_help = command in ("-h", "--help")
        print(__doc__, file=sys.stdout if wants_help else sys.stderr)
        return 0 if wants_help else 2
    try:
        prepare(command)
    except WeaveError as error:
        sys.exit(f"run.py: {error}")
    if command == "demo":
        return launch("demo_ship", rest)
    if command in ("freeze", "wheels", "windows"):
        os.environ["PYTHONPATH"] = str(ROOT)  # `building` is not installed
        return launch(f"building.{command}", rest)
    if command == "test":
        os.chdir(ROOT)
        rest = [*EVERY_CORE, *("-pbuilding.sampling" if each == "--quick" else each for each in rest)]
        if "--checked" in rest:
            return launch("building.checked", ["-m", "pytest", *(each for each in rest if each != "--checked")])
        return launch("pytest", rest)
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
