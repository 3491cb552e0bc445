"""The setuptools commands that put the kernels into a wheel as one extension, and leave their sources out."""

import gc
import sysconfig
from functools import cached_property
from pathlib import Path

from setuptools import Extension
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py

from building.binding import BINDER, hide_python
from building.compilers import (
    CHECKED_FLAGS,
    CHECKOUT_FLAGS,
    EVERY_CORE_FLAGS,
    GCC_FLAGS,
    MSVC_FLAGS,
    MSVC_QUICK_FLAGS,
    QUICK_FLAGS,
    compile_with_zig,
    has_working_compiler,
)
from building.progress import begin_stage
from building.sources import kernel_sources
from building.translation import translate
from building.weave import weave

PACKAGE = Path("navplugin")
WOVEN = Path("build/woven")
# With `cdivision`, dividing cannot raise. The weaver gives `//` and `%` their Python meaning.
DIRECTIVES = {"language_level": 3, "infer_types": True, "cdivision": True, "auto_pickle": False}
DIRECTIVES |= {"binding": False, "emit_code_comments": False}  # nobody reads a signature or the C, and both take time


def kernels_as_c(*, checked: bool = False) -> str:
    """Weave the kernel sources and translate them, and return the C file."""
    gc.disable()  # weaving and Cython keep nearly all that they make, so looking for garbage only takes time
    begin_stage("1 of 3, weaving")
    module = weave(PACKAGE, WOVEN / PACKAGE, checked=checked)
    begin_stage("2 of 3, translating to C")
    return translate(module, DIRECTIVES).as_posix()


class BuildKernels(build_ext):
    """Weaves the kernel sources, translates them to C and compiles that."""

    user_options = [  # noqa: RUF012
        *build_ext.user_options,
        ("checked", None, "check every index, and use AddressSanitizer"),
        ("quick", None, "do not optimise, and keep all that a debugger needs"),
    ]
    checked = quick = False

    def finalize_options(self) -> None:
        """Choose the compiler's flags."""
        super().finalize_options()
        self.gcc_flags = QUICK_FLAGS if self.quick else CHECKOUT_FLAGS if self.inplace else GCC_FLAGS
        self.msvc_flags = MSVC_QUICK_FLAGS if self.quick else MSVC_FLAGS
        if not self.checked:  # which has a folder to itself
            self.force = True  # or a wheel could take what other flags have left in build/

    def build_extension(self, ext: Extension) -> None:
        """Build `navplugin._kernels`."""
        output, is_windows = Path(self.get_ext_fullpath(ext.name)), sysconfig.get_platform() == "win-amd64"
        ext.sources = [kernels_as_c(checked=self.checked), *([BINDER] if is_windows else [])]
        begin_stage("3 of 3, compiling the C")
        if self.checked:
            ext.extra_compile_args = ext.extra_link_args = CHECKED_FLAGS
            super().build_extension(ext)
        elif has_working_compiler():
            ext.extra_compile_args = self.msvc_flags if self.compiler.compiler_type == "msvc" else self.gcc_flags
            if self.compiler.compiler_type == "unix" and not self.quick and has_working_compiler(EVERY_CORE_FLAGS):
                ext.extra_compile_args = ext.extra_link_args = [*ext.extra_compile_args, *EVERY_CORE_FLAGS]
            super().build_extension(ext)
        else:
            compile_with_zig(ext, output, quick=self.quick)
        if is_windows:
            hide_python(output)


class BuildModules(build_py):
    """Copies the modules that run as Python. A freezer would bundle kernel sources too, if it found them."""

    @cached_property
    def kernels(self) -> list[Path]:
        """The kernel sources. Finding them parses the whole package, so it is done once."""
        return kernel_sources(PACKAGE)

    def find_package_modules(self, package: str, package_dir: str) -> list[tuple[str, str, str]]:
        """Return a package's modules, less the kernel sources and the scripts that make the models."""
        if package == "demo_ship.models":
            return []
        modules = super().find_package_modules(package, package_dir)  # type: ignore[no-untyped-call]
        return [(owner, name, file) for owner, name, file in modules if Path(file) not in self.kernels]
