"""Runs Python on a copy of the checkout whose kernels check every index and are watched by AddressSanitizer.

    python -m building.checked -m pytest tests/crowd

The arguments are Python's own. The copy is build/checked, so the checkout's kernels stay as they are. It needs Linux
and GCC.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COPY = ROOT / "build/checked"
LEFT_OUT = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "*.so", "build", "dist")
# The sanitizer hooks C++ exceptions as it loads, so their library must be there by then.
PRELOADED = ("libasan.so", "libstdc++.so.6")


def runtime_library(name: str) -> Path | None:
    """Return one of the C compiler's own libraries, if it has that."""
    compiler = os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc"
    try:
        found = subprocess.run([*compiler.split(), f"-print-file-name={name}"], capture_output=True, text=True)
    except OSError:
        return None
    path = Path(found.stdout.strip())
    return path if path.is_absolute() else None


def sanitizer_environment() -> dict[str, str]:
    """Return the variables under which Python can load a checked extension."""
    return {
        "LD_PRELOAD": " ".join(str(path) for path in map(runtime_library, PRELOADED) if path),
        # Python frees little at exit, shows its stack on an abort, and turns a failed allocation into a MemoryError.
        "ASAN_OPTIONS": "detect_leaks=0:abort_on_error=1:allocator_may_return_null=1",
        "PYTHONMALLOC": "malloc",  # kernels read bytes objects, whose ends the sanitizer must know
    }


def refresh_copy() -> None:
    """Make the copy's sources those of the checkout, and keep what has been compiled there."""
    COPY.mkdir(parents=True, exist_ok=True)
    for path in COPY.iterdir():
        if path.is_file():
            path.unlink()
        elif path.name != "build":
            shutil.rmtree(path)
    shutil.copytree(ROOT, COPY, ignore=LEFT_OUT, dirs_exist_ok=True)


def main(arguments: list[str]) -> None:
    """Build what has changed, and give this process's place to Python."""
    if sys.platform != "linux" or not runtime_library(PRELOADED[0]):
        sys.exit("the checked build needs Linux, and GCC with its AddressSanitizer (libasan)")
    refresh_copy()
    os.chdir(COPY)
    if subprocess.call([sys.executable, "setup.py", "--quiet", "build_ext", "--inplace", "--checked"]):
        sys.exit("compiling the checked kernels failed; the messages above say why")
    variables = os.environ | sanitizer_environment() | {"PYTHONPATH": str(COPY)}
    variables["PYTEST_ADDOPTS"] = f"--capture=sys {os.environ.get('PYTEST_ADDOPTS', '')}"  # or it swallows the report
    os.execve(sys.executable, [sys.executable, *arguments], variables)


if __name__ == "__main__":
    main(sys.argv[1:])
