"""Freezes the demo with Panda3D's `build_apps`, into a folder that needs no Python.

    python -m building.freeze [--platform TAG --wheel FILE]

By default it builds a wheel of the checkout, and freezes for this machine.
"""

import argparse
import contextlib
import platform
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

import setuptools

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "build/frozen"
APP, DEMO = "ship-chase", ROOT / "demo_ship/__main__.py"
# numpy 2 needs VCRUNTIME140_1.dll, which Panda3D's wheels have only from Python 3.12 on.
FOR_WINDOWS = 'numpy<2; python_version < "3.12"'
OPTIONS: dict[str, Any] = {
    "console_apps": {APP: "main.py"},
    "plugins": ["pandagl", "p3headlessgl", "p3tinydisplay"],
    "include_modules": {"*": ["numpy.core._multiarray_tests"]},  # numpy 1.26 imports it by name
    # numpy and Panda3D mention these, so they would be frozen too if this machine has them.
    "exclude_modules": {"*": ["_tkinter", "hypothesis", "pytest", "setuptools", "tkinter"]},
    "package_data_dirs": {"demo_ship": [("demo_ship/models/*.glb", "models", {})]},
    # Without these two, build_apps also asks indexes of Panda3D's own.
    "pypi_extra_indexes": [],
    "use_optimized_wheels": False,
}


def own_platform() -> str:
    """Return the platform to freeze for on this machine."""
    tag = sysconfig.get_platform().replace("-", "_").replace(".", "_")
    if not tag.endswith("_universal2"):
        return tag
    # python.org's Python for macOS suits both processors, but numpy has a wheel for each. arm64 came with macOS 11.
    return "macosx_11_0_arm64" if platform.machine() == "arm64" else tag.replace("universal2", "x86_64")


def build_wheel(folder: Path) -> Path:
    """Build a wheel by way of an sdist, so that nothing stale in the checkout's build folder gets into it."""
    shutil.rmtree(folder, ignore_errors=True)
    if subprocess.call([sys.executable, "-m", "build", "--quiet", "--outdir", str(folder), str(ROOT)]):
        sys.exit("building the wheel failed; the messages above say why")
    return next(folder.glob("*.whl"))


def freeze(script: Path, wheel: Path, tag: str, folder: Path) -> Path:
    """Freeze a script that imports from a wheel, and return the folder that holds the program."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("navplugin", "numpy"):  # pip would keep a wheel of the same name, and build_apps takes any version
        for stale in folder.glob(f"build/__whl_cache__/*/{name}-*.whl"):
            stale.unlink()
    shutil.copy(script, folder / "main.py")
    required = [wheel.resolve().as_uri(), FOR_WINDOWS if tag.startswith("win") else ""]
    (folder / "requirements.txt").write_text("\n".join(required), encoding="utf-8")
    with contextlib.chdir(folder):
        options: dict[str, Any] = {"build_apps": OPTIONS | {"platforms": [tag]}}
        setuptools.setup(name=APP, py_modules=[], options=options, script_args=["--quiet", "build_apps"])
    return folder / "build" / tag


def main() -> None:
    """Carry out the command line."""
    parser = argparse.ArgumentParser(prog="run.py freeze", description="Freeze the demo with build_apps.")
    parser.add_argument("--wheel", type=Path, help="a wheel of navplugin to use, rather than build one")
    parser.add_argument("--platform", default=own_platform(), help="that wheel's platform (default: %(default)s)")
    options = parser.parse_args()
    if options.platform != own_platform() and not options.wheel:
        parser.error("--platform needs --wheel, which `python run.py wheels` builds")
    wheel = options.wheel or build_wheel(WORK / "wheel")
    print(f"The frozen demo is in {freeze(DEMO, wheel, options.platform, WORK)}")


if __name__ == "__main__":
    main()
