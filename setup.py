"""What is built, and by which commands. Everything else about the package is in pyproject.toml."""

from setuptools import Extension, find_packages, setup

from building.commands import BuildKernels, BuildModules
from building.compilers import LIMITED_API

setup(
    packages=[*find_packages(include=["navplugin*", "demo_ship*"]), "demo_ship.models"],
    package_dir={"demo_ship.models": "models"},
    ext_modules=[
        Extension(
            "navplugin._kernels",
            sources=[],  # BuildKernels weaves them
            define_macros=LIMITED_API,
            py_limited_api=True,
        )
    ],
    cmdclass={"build_ext": BuildKernels, "build_py": BuildModules},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
