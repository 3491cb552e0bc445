"""The setuptools commands that put the kernels into a wheel as one extension, and leave their sources out."""

from pathlib import Path

from setuptools import Extension
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py

from building.compilers import CHECKED_FLAGS, GCC_FLAGS, MSVC_FLAGS, compile_with_zig, has_working_compiler
from building.sources import kernel_sources
from building.weave import weave

PACKAGE = Path("navplugin")
WOVEN = Path("build/woven")
DIRECTIVES = {"language_level": 3, "infer_types": True, "cdivision": True, "auto_pickle": False}


class BuildKernels(build_ext):
    """Weaves the kernel sources, translates them to C and compiles that."""

    user_options = [*build_ext.user_options, ("checked", None, "check every index, and use AddressSanitizer")]  # noqa: RUF012
    checked = False

    def build_extension(self, ext: Extension) -> None:
        """Build `navplugin._kernels`."""
        from Cython.Build import cythonize  # only now, so that the other commands work without it

        module = Extension(ext.name, [weave(PACKAGE, WOVEN / PACKAGE, checked=self.checked).as_posix()])
        ext.sources = cythonize([module], include_path=[str(WOVEN)], compiler_directives=DIRECTIVES)[0].sources
        if self.checked:
            ext.extra_compile_args = ext.extra_link_args = CHECKED_FLAGS
            super().build_extension(ext)
        elif has_working_compiler():
            ext.extra_compile_args = MSVC_FLAGS if self.compiler.compiler_type == "msvc" else GCC_FLAGS
            super().build_extension(ext)
        else:
            compile_with_zig(ext, Path(self.get_ext_fullpath(ext.name)))


class BuildModules(build_py):
    """Copies the modules that run as Python. A freezer would bundle kernel sources too, if it found them."""

    def find_package_modules(self, package: str, package_dir: str) -> list[tuple[str, str, str]]:
        """Return a package's modules, less the kernel sources and the scripts that make the models."""
        if package == "demo_ship.models":
            return []
        kernels = kernel_sources(PACKAGE)
        modules = super().find_package_modules(package, package_dir)  # type: ignore[no-untyped-call]
        return [(owner, name, file) for owner, name, file in modules if Path(file) not in kernels]
