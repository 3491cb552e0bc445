"""Compiles the kernels. Everything else about the package is in pyproject.toml."""

import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

sys.path.insert(0, str(Path(__file__).parent / "building"))
from weave import weave

# Fused multiply-adds round differently from one processor to the next, which would break determinism.
FLAGS = [] if sys.platform == "win32" else ["-O2", "-g0", "-ffp-contract=off", "-fno-math-errno", "-Wno-unused"]

kernels = Extension(
    "navplugin._kernels",
    [weave(Path("navplugin"), Path("build/woven/navplugin")).as_posix()],
    define_macros=[("Py_LIMITED_API", "0x030B0000")],
    py_limited_api=True,
    extra_compile_args=FLAGS,
)
setup(
    ext_modules=cythonize(
        [kernels],
        include_path=["build/woven"],
        compiler_directives={"language_level": 3, "infer_types": True, "cdivision": True, "auto_pickle": False},
    ),
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
