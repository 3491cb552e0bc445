"""Translates the woven module to C, with Cython."""

import contextlib
import io
import sys
from pathlib import Path

from setuptools import Extension
from setuptools.errors import CompileError

from building.places import Places
from building.sources import write_if_changed


def translate(module: Path, directives: dict[str, int]) -> Path:
    """Write the C beside a woven module, and return its path. Errors and `#line` directives name the sources."""
    from Cython.Build import cythonize  # only now, so that the build's other commands work without it
    from Cython.Compiler import Errors

    places, messages = Places(module), io.StringIO()
    try:
        with contextlib.redirect_stderr(messages):
            cythonize(
                [Extension(f"{module.parent.name}.{module.stem}", [module.as_posix()])],
                include_path=[str(module.parent.parent)],
                compiler_directives=directives,
                emit_linenums=True,
                c_line_in_traceback=False,  # it would turn `emit_linenums` off
                quiet=True,
            )
    except Errors.CompileError:
        raise CompileError("Cython could not translate the kernels; its messages are above") from None
    finally:
        sys.stderr.write(places.in_messages(messages.getvalue()))
    output = module.with_name("kernels.c")
    write_if_changed(output, places.in_c(module.with_suffix(".c").read_text(encoding="utf-8"), output))
    return output
