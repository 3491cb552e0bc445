"""The choice of a C compiler: the machine's own if it works, else the one in the `ziglang` package."""

import importlib.util
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Sequence
from pathlib import Path

from setuptools import Distribution, Extension
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError, CompileError, PlatformError

ZIG = "ziglang>=0.13,<0.18"  # Zig is not yet stable, so a new version is tried before it is allowed
LIMITED_API: list[tuple[str, str | None]] = [("Py_LIMITED_API", "0x030B0000")]  # the stable ABI of Python 3.11
# Fused multiply-adds round differently from one processor to the next, which would break determinism.
GCC_FLAGS = ["-O2", "-g0", "-fwrapv", "-ffp-contract=off", "-fno-math-errno", "-Wno-unused"]
CHECKED_FLAGS = [*GCC_FLAGS, "-O1", "-g1", "-w", "-fsanitize=address", "-fno-omit-frame-pointer"]  # the last -O counts
CHECKOUT_FLAGS = [*GCC_FLAGS, "-g1"]  # the same code as a wheel's, with the lines that a profiler needs
QUICK_FLAGS = [*GCC_FLAGS, "-O0", "-g2", "-pipe"]
# GCC optimises at link time in parts, on every core. Clang would only be slower, and refuses the second flag.
EVERY_CORE_FLAGS = ["-flto=auto", "-flto-partition=balanced"]
MSVC_FLAGS = ["/fp:precise"]
MSVC_QUICK_FLAGS = [*MSVC_FLAGS, "/Od"]
PROBE = "#include <Python.h>\nPyMODINIT_FUNC PyInit_probe(void) { return NULL; }\n"


def has_working_compiler(flags: Sequence[str] = ()) -> bool:
    """Say whether setuptools can build an extension here. A compiler on PATH may be a stub, or lack its headers."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text(PROBE, encoding="utf-8")
        probe = Extension("probe", [str(source)], extra_compile_args=list(flags), extra_link_args=list(flags))
        command = build_ext(Distribution({"ext_modules": [probe]}))
        command.build_lib = command.build_temp = folder
        command.ensure_finalized()
        try:
            command.run()
        except (BaseError, CCompilerError, OSError):
            return False
    return True


def compiler_requirements() -> list[str]:
    """Return the packages that this machine needs before it can compile the kernels."""
    if has_working_compiler():
        return []
    headers = Path(sysconfig.get_path("include"))
    if not (headers / "Python.h").exists():
        raise PlatformError(
            f"navplugin's kernels need Python's C headers, and there is no Python.h in {headers}."
            " Install them (python3-dev on Debian and Ubuntu, python3-devel on Fedora)."
        )
    return [ZIG]


def zig_command(extension: Extension, output: Path, *, quick: bool = False, system: str = sys.platform) -> list[str]:
    """Return the command that compiles and links an extension with Zig, for this Python unless it names another."""
    command = [sys.executable, "-m", "ziglang", "cc", "-shared", "-DNDEBUG"]
    command += [*QUICK_FLAGS, "-fno-sanitize=undefined"] if quick else ["-s", *GCC_FLAGS]  # Zig's -O0 adds traps
    command += ["-mcpu=baseline"]  # Zig's default is this very processor, and a wheel may travel
    command += [f"-I{each}" for each in extension.include_dirs or map(sysconfig.get_path, ("include", "platinclude"))]
    command += [f"-D{name}={value or 1}" for name, value in extension.define_macros]
    command += [*extension.extra_compile_args, *map(str, extension.sources), "-o", str(output)]
    libraries = extension.library_dirs or [str(Path(sys.base_prefix, "libs"))]
    platform_flags = {
        # Python's headers learn that Windows has 64 bits only from Microsoft's compiler.
        "win32": ["-DMS_WIN64", *(f"-L{each}" for each in libraries), "-lpython3"],
        "darwin": ["-undefined", "dynamic_lookup"],
    }
    return command + platform_flags.get(system, ["-fPIC"])


def compile_with_zig(extension: Extension, output: Path, *, quick: bool = False) -> None:
    """Build an extension without the machine's own compiler."""
    if importlib.util.find_spec("ziglang") is None:
        raise PlatformError(f'there is no working C compiler. Install one, or run: python -m pip install "{ZIG}"')
    output.parent.mkdir(parents=True, exist_ok=True)
    if subprocess.call(zig_command(extension, output, quick=quick)):
        raise CompileError(f"Zig could not compile {extension.name}; its messages are above")
