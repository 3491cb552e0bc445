"""The platforms that one Linux machine builds wheels for, and the Python of each, whose headers the kernels need."""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHONS = ROOT / "build/pythons"
OLDEST_PYTHON = "3.11"  # an abi3 extension serves the Python that it was built for, and every later one


@dataclass(frozen=True)
class Target:
    """A platform, by the name that each tool has for it."""

    tag: str  # a wheel's. `build_apps` takes none that asks for a later system than its own platform does
    triple: str  # Zig's, with that oldest system
    system: str  # `sys.platform`
    conda: str


WINDOWS = Target("win_amd64", "x86_64-windows-gnu", "win32", "win-64")
TARGETS = {
    target.tag: target
    for target in (
        WINDOWS,
        Target("macosx_11_0_arm64", "aarch64-macos.11.0", "darwin", "osx-arm64"),
        Target("macosx_10_9_x86_64", "x86_64-macos.10.9", "darwin", "osx-64"),
        Target("manylinux2014_x86_64", "x86_64-linux-gnu.2.17", "linux", "linux-64"),
        Target("manylinux2014_aarch64", "aarch64-linux-gnu.2.17", "linux", "linux-aarch64"),
    )
}


def step(doing: str, *command: str | Path) -> None:
    """Run a program in the checkout's root, and exit if it fails."""
    print(f"run.py: {doing}", file=sys.stderr, flush=True)
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit(f"run.py: {doing} failed; the messages above say why")


def python_of(target: Target) -> Path:
    """Return the folder of a platform's Python, which is fetched from conda-forge the first time."""
    folder = PYTHONS / target.conda
    if not (done := folder / "fetched.stamp").exists():
        if not shutil.which("micromamba"):
            sys.exit(
                f"run.py: the Python for {target.tag} is fetched with micromamba, which is not on PATH."
                " Install it (it is one file: see mamba.readthedocs.io), and run this again."
            )
        shutil.rmtree(folder, ignore_errors=True)
        create = ["micromamba", "create", "--yes", "--quiet", "--override-channels", "--channel=conda-forge"]
        create += [f"--prefix={folder}", f"--platform={target.conda}", f"python={OLDEST_PYTHON}"]
        step(f"fetching Python for {target.tag}", *create, *([] if target is WINDOWS else ["--no-deps"]))
        if target is WINDOWS:  # pip is put there as for Linux, and Windows cannot tell `lib` from `Lib`
            shutil.rmtree(folder / "lib", ignore_errors=True)
        done.touch()
    return folder
