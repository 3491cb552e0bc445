"""Tries the Windows wheel under Wine: `python run.py windows [--quick] [pytest args]`."""

import argparse
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from building import wine
from building.audit import frozen_faults
from building.freeze import APP, DEMO, freeze
from building.targets import ROOT, WINDOWS, python_of
from building.wheels import build_wheels
from run import EVERY_CORE, EXTRAS, requirements

# The oldest numpy has 32-bit integers on Windows. Linux's pip would not know that pytest needs colorama there.
PACKAGES = [*requirements(EXTRAS["test"]), "numpy==1.26.*", "colorama", "pip"]
# It is on another drive than the checkout, and no single code page can spell it.
TEMPORARY = r"C:\Zoë's ゲーム"
HEADLESS = ["--headless", "--seconds", "5"]
QUICK_TICKS = "600"  # of each game that is compared with Linux


def install(wheel: Path) -> None:
    """Install a wheel with the Windows Python's own pip."""
    pip = ["-m", "pip", "install", "--quiet", "--no-index", "--no-deps", "--no-compile", "--no-warn-script-location"]
    if not wine.python(*pip, "--force-reinstall", wine.windows_path(wheel)):
        sys.exit("run.py: installing the wheel failed; the messages above say why")


def demo_plays() -> bool:
    """Play the demo by the command that pip has made."""
    return wine.run(python_of(WINDOWS) / f"Scripts/{APP}.exe", *HEADLESS, cwd=wine.WORK)


def frozen_demo_plays(wheel: Path) -> bool:
    """Freeze the demo and play it, away from any Python. It must bring its own runtime."""
    folder = freeze(DEMO, wheel, WINDOWS.tag, wine.WORK / "frozen")
    faults = list(frozen_faults(folder))
    print(*faults, sep="\n")
    return wine.run(folder / f"{APP}.exe", *HEADLESS, cwd=wine.DRIVE_C) and not faults


def plays_as_linux_does(is_quick: bool) -> bool:
    """Record games on each system, and have the other play them, from their start and from their saves."""
    tests, ticks = ROOT / "tests", [QUICK_TICKS] if is_quick else []
    from_linux, from_windows = wine.WORK / "games/linux", wine.WORK / "games/windows"

    def on_linux(*arguments: str | Path) -> bool:
        return subprocess.call([sys.executable, "-m", "saving.across", *arguments], cwd=tests) == 0

    def on_windows(command: str, folder: Path, *arguments: str) -> bool:
        return wine.python("-m", "saving.across", command, wine.windows_path(folder), *arguments, cwd=tests)

    return (
        on_linux("record", from_linux, *ticks)
        and on_windows("check", from_linux)
        and on_windows("record", from_windows, *ticks)
        and on_linux("check", from_windows)
    )


def tests_pass(arguments: list[str]) -> bool:
    """Run pytest on the checkout's tests."""
    own = [f"--basetemp={TEMPORARY}", r"--override-ini=cache_dir=C:\pytest"]
    return wine.python("-m", "pytest", *EVERY_CORE, *own, *arguments)


def failures(checks: dict[str, Callable[[], bool]]) -> list[str]:
    """Run every check, so that one run shows every fault, and return the names of those that fail."""
    failed = []
    for name, passes in checks.items():
        print(f"\n== Windows: {name}", flush=True)
        if not passes():
            failed.append(name)
    return failed


def main() -> None:
    """Carry out the command line."""
    about = "Build the Windows wheel, and try it under Wine. Other arguments go to pytest."
    parser = argparse.ArgumentParser(prog="run.py windows", description=about, allow_abbrev=False)
    parser.add_argument("--quick", action="store_true", help="run only a sample of the tests, and shorter games")
    options, for_pytest = parser.parse_known_args()
    wine.require_wine()
    wine.install_packages(PACKAGES)
    (wheel,) = build_wheels([WINDOWS], wine.WORK)
    checks: dict[str, Callable[[], bool]] = {
        "demo": demo_plays,
        "frozen demo": lambda: frozen_demo_plays(wheel),
        "lockstep with Linux": lambda: plays_as_linux_does(options.quick),
        "tests": lambda: tests_pass(["-pbuilding.sampling", *for_pytest] if options.quick else for_pytest),
    }
    with wine.started():
        install(wheel)
        if failed := failures(checks):
            sys.exit(f"run.py: failed on Windows: {', '.join(failed)}")


if __name__ == "__main__":
    main()
