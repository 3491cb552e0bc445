"""Builds the wheels of every platform on one Linux machine, with Zig: `python run.py wheels [PLATFORM ...]`."""

import argparse
import contextlib
import os
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setuptools import Extension

from building.audit import faults_of
from building.binding import BINDER, hide_python
from building.commands import kernels_as_c
from building.compilers import LIMITED_API, zig_command
from building.targets import OLDEST_PYTHON, ROOT, TARGETS, WINDOWS, Target, python_of, step

ABI = f"cp{OLDEST_PYTHON.replace('.', '')}-abi3"


def compile_for(target: Target, source: str, python: Path, folder: Path) -> Path:
    """Compile C into `folder` as a platform's extension, and return that. Zig keeps what it has compiled before."""
    extension = Extension("kernels", [source], define_macros=LIMITED_API, extra_compile_args=["-target", target.triple])
    folder.mkdir(parents=True, exist_ok=True)
    if target is WINDOWS:
        output = folder / "_kernels.pyd"
        extension.sources = [source, BINDER]
        extension.include_dirs, extension.library_dirs = [str(python / "include")], [str(python / "libs")]
    else:
        output = folder / "_kernels.abi3.so"
        extension.include_dirs = [str(python / f"include/python{OLDEST_PYTHON}")]
    step(f"compiling the kernels for {target.tag}", *zig_command(extension, output, system=target.system))
    if target is WINDOWS:
        hide_python(output)
    return output


def pack(target: Target, extension: Path, common: Path, folder: Path) -> Path:
    """Make a wheel in `folder` of what all platforms have in common, and one's extension."""
    contents = shutil.copytree(common, extension.with_name("contents"))
    shutil.copy(extension, contents / "navplugin")
    (info,) = contents.glob("*.dist-info")
    fields = f"Wheel-Version: 1.0\nGenerator: building.wheels\nRoot-Is-Purelib: false\nTag: {ABI}-{target.tag}\n"
    (info / "WHEEL").write_text(fields, encoding="utf-8")
    step(f"packing the wheel for {target.tag}", sys.executable, "-m", "wheel", "pack", contents, "-d", extension.parent)
    (wheel,) = extension.parent.glob("*.whl")
    if faults := faults_of(wheel, extension, target):
        sys.exit("\n".join(f"run.py: {wheel.name} {fault}" for fault in faults))
    folder.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(wheel, folder))


def build_wheels(targets: list[Target], folder: Path) -> list[Path]:
    """Build and check a wheel for each platform, and return them."""
    if sys.platform != "linux":
        sys.exit("run.py: wheels for other platforms are built on Linux; `python -m build` makes this machine's own")
    pythons = {target: python_of(target) for target in targets}
    print("run.py: translating the kernels to C", file=sys.stderr, flush=True)
    with contextlib.chdir(ROOT):
        source = kernels_as_c()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        common = Path(scratch, "common")
        gather = ["setup.py", "--quiet", "build_py", f"--build-lib={common}", "dist_info", f"--output-dir={common}"]
        common.mkdir()
        step("gathering the Python modules", sys.executable, *gather)

        def build(target: Target) -> Path:
            return pack(target, compile_for(target, source, pythons[target], Path(scratch, target.tag)), common, folder)

        return list(pool.map(build, targets))


def chosen(names: list[str]) -> list[Target]:
    """Return the platforms whose tags begin with any of the names, or all if there are none."""
    for name in names:
        if not any(tag.startswith(name) for tag in TARGETS):
            raise ValueError(f"no platform begins with {name!r}; there are {', '.join(TARGETS)}")
    return [target for tag, target in TARGETS.items() if not names or tag.startswith(tuple(names))]


def main() -> None:
    """Carry out the command line."""
    parser = argparse.ArgumentParser(prog="run.py wheels", description="Build and check wheels for every platform.")
    parser.add_argument("platforms", nargs="*", help=f"any of {', '.join(TARGETS)}, or their beginnings (default: all)")
    parser.add_argument("--outdir", type=Path, default=ROOT / "dist", help="where they go (default: dist)")
    options = parser.parse_args()
    try:
        targets = chosen(options.platforms)
    except ValueError as error:
        parser.error(str(error))
    print(*build_wheels(targets, options.outdir), sep="\n")


if __name__ == "__main__":
    main()
