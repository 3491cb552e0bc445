"""A Windows Python under Wine, with its own drive C, all within build/."""

import contextlib
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from building.targets import OLDEST_PYTHON, ROOT, WINDOWS, python_of, step

WORK = ROOT / "build/windows"
DRIVE_C = WORK / "wine/drive_c"
DEBIAN_PACKAGES = ["wine", "wine64"]
# Microsoft's C runtime is used, and not Wine's. The rest would wait for a click, or write to the user's own menus.
LIBRARIES = "ucrtbase=n,b;mscoree,mshtml,winedbg.exe,winemenubuilder.exe=d"


def windows_path(path: Path) -> str:
    """Return what a Windows program calls a file of this machine."""
    return "Z:" + str(path.absolute()).replace("/", "\\")


def environment() -> dict[str, str]:
    """Return the variables for Wine: no display, and nothing that is meant for this machine's Python."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "PIP_", "WINE"))}
    return {name: value for name, value in kept.items() if "DISPLAY" not in name} | {
        "WINEPREFIX": str(DRIVE_C.parent),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": LIBRARIES,
        "LC_ALL": "C.UTF-8",  # which Wine takes for American Windows, with code page 1252
        "PYTHONPYCACHEPREFIX": r"C:\pycache",  # both systems would give their bytecode the same names
    }


def run(program: str | Path, *arguments: str, cwd: Path = ROOT) -> bool:
    """Run a Windows program, pass its output on, and say whether it succeeded."""
    with subprocess.Popen(
        ["wine", str(program), *arguments],
        cwd=cwd,
        env=environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,  # under Wine, Python cannot start with its output going to a file
        stderr=subprocess.STDOUT,
    ) as process:
        assert process.stdout
        while output := os.read(process.stdout.fileno(), 2**16):
            print(output.decode("cp1252", "replace").replace("\r", ""), end="", flush=True)
    return process.returncode == 0


def python(*arguments: str, cwd: Path = ROOT) -> bool:
    """Run the Windows Python, and say whether it succeeded."""
    return run(python_of(WINDOWS) / "python.exe", *arguments, cwd=cwd)


def require_wine() -> None:
    """Install Wine if this user may, or else exit and say how."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        sys.exit("run.py: `windows` needs Linux on x86-64. On Windows itself, run `python run.py test`")
    if shutil.which("wine") and shutil.which("wineserver"):
        return
    if os.geteuid() != 0 or not shutil.which("apt-get"):
        sys.exit(f"run.py: Wine is not installed. On Debian and Ubuntu: sudo apt install {' '.join(DEBIAN_PACKAGES)}")
    apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    step("reading Debian's list of packages", *apt, "update")
    step("installing Wine", *apt, "install", "--no-install-recommends", *DEBIAN_PACKAGES)


def _quietly(*command: str) -> bool:
    """Run a command of Wine's. What it leaves running would hold a pipe open, so its output goes to a file."""
    with (WORK / "wine.log").open("ab") as log:
        return subprocess.call(command, env=environment(), stdin=subprocess.DEVNULL, stdout=log, stderr=log) == 0


def _hold_desktop() -> None:
    """Start Wine's desktop, until Wine ends. If a test's child started it, it would hold that child's pipe open."""
    hold = "import ctypes, time; ctypes.windll.user32.GetDesktopWindow(); print(flush=True); time.sleep(1e6)"
    command = ["wine", str(python_of(WINDOWS) / "python.exe"), "-c", hold]
    holder = subprocess.Popen(
        command, env=environment(), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    assert holder.stdout
    holder.stdout.readline()


@contextlib.contextmanager
def started() -> Iterator[None]:
    """Start Wine as Windows 10, and afterwards end whatever still runs on this drive C."""
    DRIVE_C.parent.mkdir(parents=True, exist_ok=True)
    print("run.py: starting Wine", file=sys.stderr, flush=True)
    try:
        _quietly("wineserver", "--persistent")
        if not _quietly("wine", "winecfg", "-v", "win10"):
            sys.exit(f"run.py: Wine did not start; {WORK / 'wine.log'} says why")
        # Lockstep is to be tried with Microsoft's own. Wine's is in use, so it is replaced and not written over.
        Path(shutil.copy(python_of(WINDOWS) / "ucrtbase.dll", WORK)).replace(DRIVE_C / "windows/system32/ucrtbase.dll")
        _hold_desktop()
        yield
    finally:
        _quietly("wineserver", "--kill")


def install_packages(packages: list[str]) -> None:
    """Make these the Windows Python's packages. This machine's pip does it, which knows how to reach its index."""
    folder = python_of(WINDOWS) / "Lib/site-packages"
    stamp, state = folder / "packages.stamp", "\n".join(packages)
    if not stamp.exists() or stamp.read_text(encoding="utf-8") != state:
        shutil.rmtree(folder, ignore_errors=True)
        pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile", "--only-binary=:all:"]
        pip += [f"--target={folder}", f"--platform={WINDOWS.tag}", f"--python-version={OLDEST_PYTHON}"]
        step("installing packages for Windows", sys.executable, *pip, "--no-warn-conflicts", *packages)
        stamp.write_text(state, encoding="utf-8")
    shutil.copy(ROOT / "building/installed.py", folder / "sitecustomize.py")
