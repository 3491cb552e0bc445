"""The wheels for other platforms: which are built, what is checked of each, and what is said when a tool is missing."""

import importlib.metadata
import os
import struct
import sys
import sysconfig
import tomllib
from pathlib import Path

import pefile
import pytest

import navplugin
from building import audit, compilers, freeze, targets, wheels, windows, wine
from building.binding import hide_python

ROOT = Path(__file__).parent.parent
ARM64, X86_64 = 0x0100000C, 0x01000007


@pytest.mark.skipif(Path(sys.prefix).parent != targets.PYTHONS, reason="it is for `run.py windows`")
def test_under_wine_it_is_the_installed_wheel_that_is_tested():
    assert Path(navplugin.__file__).parents[1] == Path(sysconfig.get_path("platlib"))


@pytest.fixture
def linked(tmp_path):
    """A real program of Microsoft's linker, which is made to import its second DLL from python3.dll."""
    image = importlib.metadata.distribution("pip").locate_file("pip/_vendor/distlib/t64.exe").read_bytes()
    (file := tmp_path / "kernels.pyd").write_bytes(image.replace(b"SHLWAPI.dll", b"python3.dll"))
    return file


def imports_of(file):
    return {entry.dll: entry.struct for entry in pefile.PE(data=file.read_bytes()).DIRECTORY_ENTRY_IMPORT}


def test_python3_dll_leaves_the_import_table_and_lies_just_before_it(linked):
    before = imports_of(linked)
    assert list(audit.windows_faults(linked)) == ["needs python3.dll"]
    hide_python(linked)
    after = imports_of(linked)
    assert list(audit.windows_faults(linked)) == []
    assert {name: entry.__pack__() for name, entry in after.items()} == {
        b"KERNEL32.dll": before[b"KERNEL32.dll"].__pack__()
    }
    assert linked.read_bytes()[: after[b"KERNEL32.dll"].get_file_offset()].endswith(before[b"python3.dll"].__pack__())


def test_an_extension_that_does_not_import_python3_dll_is_refused_and_left_alone(linked):
    hide_python(linked)
    image = linked.read_bytes()
    with pytest.raises(ValueError, match=r"does not import python3\.dll"):
        hide_python(linked)
    assert linked.read_bytes() == image


def test_a_frozen_game_must_bring_the_runtime_that_it_imports(linked):
    image = linked.read_bytes()
    linked.write_bytes(image.replace(b"KERNEL32.dll", b"MSVCP140.dll"))
    assert list(audit.frozen_faults(linked.parent)) == ["kernels.pyd needs MSVCP140.dll"]
    linked.with_name("msvcp140.dll").write_bytes(image)
    assert list(audit.frozen_faults(linked.parent)) == []


def mach_o(processor=ARM64, oldest=11, library=audit.MACOS_OWN, signed=True):
    """Return a library for macOS that has nothing but its load commands."""
    commands = [
        struct.pack("<6I", 0x32, 24, 1, oldest << 16, 0, 0),
        struct.pack("<6I40s", 0x0C, 64, 24, 0, 0, 0, library.encode()),
        *([struct.pack("<4I", 0x1D, 16, 0, 0)] if signed else []),
    ]
    table = b"".join(commands)
    return struct.pack("<8I", 0xFEEDFACF, processor, 0, 6, len(commands), len(table), 0, 0) + table


@pytest.mark.parametrize(
    ("traits", "faults"),
    [
        ({}, []),
        ({"processor": X86_64}, ["is for x86_64"]),
        ({"oldest": 13}, ["needs macOS 13.0"]),
        ({"library": "@rpath/libpython3.11.dylib"}, ["needs @rpath/libpython3.11.dylib"]),
        ({"signed": False}, ["is not signed, as arm64 requires"]),
    ],
)
def test_a_macos_extension_is_held_to_its_tag(tmp_path, traits, faults):
    (file := tmp_path / "kernels.so").write_bytes(mach_o(**traits))
    assert list(audit.macos_faults(file, "macosx_11_0_arm64")) == faults


def test_what_auditwheel_cannot_read_does_not_pass(tmp_path):
    (wheel := tmp_path / "navplugin-1-cp311-abi3-manylinux2014_x86_64.whl").touch()
    assert "does not suit its tag" in next(audit.linux_faults(wheel, "manylinux2014_x86_64"))


def test_platforms_are_chosen_by_the_beginnings_of_their_tags():
    assert len(wheels.chosen([])) == 5
    assert [each.tag for each in wheels.chosen(["mac", "win_amd64", "win"])] == [
        "win_amd64",
        "macosx_11_0_arm64",
        "macosx_10_9_x86_64",
    ]
    with pytest.raises(ValueError, match=r"no platform begins with 'android'; there are win_amd64, "):
        wheels.chosen(["win", "android"])


def test_wheels_are_built_with_the_zig_that_an_install_would_fetch():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["optional-dependencies"]
    assert compilers.ZIG in extras["wheels"]


@pytest.mark.parametrize(
    ("python", "machine", "tag"),
    [
        ("macosx-10.9-universal2", "arm64", "macosx_11_0_arm64"),
        ("macosx-10.13-universal2", "x86_64", "macosx_10_13_x86_64"),
        ("macosx-14.0-arm64", "arm64", "macosx_14_0_arm64"),
        ("win-amd64", "AMD64", "win_amd64"),
    ],
)
def test_the_demo_is_frozen_for_one_processor(monkeypatch, python, machine, tag):
    monkeypatch.setattr("sysconfig.get_platform", lambda: python)
    monkeypatch.setattr("platform.machine", lambda: machine)
    assert freeze.own_platform() == tag


def test_a_missing_micromamba_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(targets, "PYTHONS", tmp_path)
    with pytest.raises(SystemExit, match="micromamba, which is not on PATH"):
        targets.python_of(targets.WINDOWS)


def test_a_missing_wine_is_named_or_else_the_system_that_it_needs(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    can_have_wine = sys.platform == "linux" and os.uname().machine == "x86_64"
    with pytest.raises(SystemExit, match="apt install wine wine64" if can_have_wine else "needs Linux on x86-64"):
        wine.require_wine()


def test_a_check_that_fails_is_named_and_the_rest_still_run():
    assert windows.failures({"demo": lambda: False, "frozen": lambda: True, "tests": lambda: False}) == [
        "demo",
        "tests",
    ]
