"""Checks that a wheel asks no more of a machine than its tag says, since few of those machines are there to try."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pefile
from macholib import mach_o
from macholib.MachO import MachO

from building.targets import Target

WINDOWS_OWN = ("kernel32.dll", "api-ms-win-crt-")  # from Windows 10, the C runtime is part of the system
REDISTRIBUTABLE = ("vcruntime", "msvcp", "concrt", "vcomp")
MANYLINUX2014_GLIBC = 17  # the minor version
MACOS_OWN = "/usr/lib/libSystem.B.dylib"


def faults_of(wheel: Path, extension: Path, target: Target) -> list[str]:
    """Return what is wrong with a wheel, given the extension that it holds."""
    if target.system == "win32":  # it was linked with python3.dll, which has the stable ABI and no more
        return list(windows_faults(extension))
    faults = macos_faults(extension, target.tag) if target.system == "darwin" else linux_faults(wheel, target.tag)
    audit = tool("abi3audit", "--strict", "--verbose", wheel)
    return [*faults, *([f"goes beyond the stable ABI:\n{audit.stdout}"] if audit.returncode else [])]


def tool(module: str, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    """Run a module, and keep all that it says."""
    command = [sys.executable, "-m", module, *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)


def imported_by(program: Path) -> list[str]:
    """Return the DLLs that a Windows program or library needs."""
    image = pefile.PE(data=program.read_bytes(), fast_load=True)
    image.parse_data_directories([pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_IMPORT"]])
    return [entry.dll.decode() for entry in getattr(image, "DIRECTORY_ENTRY_IMPORT", ())]


def windows_faults(extension: Path) -> Iterator[str]:
    """Yield the DLLs that a frozen game would lack."""
    return (f"needs {name}" for name in imported_by(extension) if not name.lower().startswith(WINDOWS_OWN))


def frozen_faults(folder: Path) -> Iterator[str]:
    """Yield what a game that is frozen for Windows lacks of Visual C++'s runtime. Only Wine has that built in."""
    files = {file.name.lower(): file for file in sorted(folder.iterdir()) if file.suffix in (".exe", ".dll", ".pyd")}
    for file in files.values():
        for name in imported_by(file):
            if name.lower().startswith(REDISTRIBUTABLE) and name.lower() not in files:
                yield f"{file.name} needs {name}"


def macos_faults(extension: Path, tag: str) -> Iterator[str]:
    """Yield what would keep an extension from loading on the oldest Mac of its tag."""
    _, major, minor, machine = tag.split("_", 3)
    (image,) = MachO(str(extension)).headers
    commands = {header.cmd: fields for header, fields, _ in image.commands}
    if (built_for := mach_o.CPU_TYPE_NAMES[image.header.cputype].lower()) != machine:
        yield f"is for {built_for}"
    yield from (f"needs {name}" for _, _, name in image.walkRelocatables() if name != MACOS_OWN)
    version = commands.get(mach_o.LC_BUILD_VERSION)
    oldest = divmod((version.minos if version else commands[mach_o.LC_VERSION_MIN_MACOSX].version) >> 8, 256)
    if oldest > (int(major), int(minor)):
        yield f"needs macOS {oldest[0]}.{oldest[1]}"
    if machine == "arm64" and mach_o.LC_CODE_SIGNATURE not in commands:
        yield "is not signed, as arm64 requires"


def linux_faults(wheel: Path, tag: str) -> Iterator[str]:
    """Yield auditwheel's report, unless the wheel suits manylinux2014."""
    report = tool("auditwheel", "show", wheel).stdout
    found = re.search(r'platform\s+tag:\s+"manylinux_2_(\d+)_(\w+)"', report)
    if not found or int(found[1]) > MANYLINUX2014_GLIBC or not tag.endswith(found[2]):
        yield f"does not suit its tag:\n{report}"
