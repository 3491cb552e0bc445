"""The public names and signatures, which every later release must keep."""

import enum
import re
from collections.abc import Iterator
from pathlib import Path

import pytest

from demo_ship.main import main as ship_chase
from docs.make_reference import MADE_BY_GAMES, PAGE, exported, fields, members, page, parameters, prose
from navplugin.cli.main import main as navplugin_command
from navplugin.panda.levels.baking import BakeOptions

PINNED = Path(__file__).with_name("api.txt")


def public_api() -> Iterator[str]:
    yield from (f"bake({option}=)" for option in BakeOptions.__annotations__)
    for name, thing in exported().items():
        is_class = isinstance(thing, type)
        yield name + (parameters(thing) if name in MADE_BY_GAMES or not is_class else "")
        for field in fields(thing) if is_class else ():
            yield f"{name}.{field}" + (f" = {thing[field].value!r}" if issubclass(thing, enum.Enum) else "")
        if is_class and name not in MADE_BY_GAMES:  # plain attributes, which only the docstring lists
            yield from (f"{name}.{each}" for each in re.findall(r"(?m)^- `(\w+)`", prose(thing)))
        for member, value in members(thing) if is_class else ():
            if isinstance(value, property):
                yield f"{name}.{member}" + (" (can be set)" if value.fset else "")
            else:
                yield f"{name}.{member}{parameters(value)}"


def flags(capsys: pytest.CaptureFixture[str]) -> Iterator[str]:
    commands = {f"navplugin {each}": (navplugin_command, [each]) for each in ("bake", "check", "view")}
    for name, (main, words) in (commands | {"ship-chase": (ship_chase, [])}).items():
        with pytest.raises(SystemExit):
            main([*words, "--help"])
        yield from (f"{name} {flag}" for flag in set(re.findall(r"(?<![\w-])--[\w-]+", capsys.readouterr().out)))


def test_the_public_names_signatures_and_flags_are_those_pinned(capsys: pytest.CaptureFixture[str]) -> None:
    present, pinned = {*public_api(), *flags(capsys)}, set(PINNED.read_text(encoding="utf-8").splitlines())
    assert not pinned - present, "programs rely on these; a line may only change by gaining an option at its end"
    assert not present - pinned, f"if these are to be kept for good, add them to {PINNED.name}; else make them private"


def test_every_public_name_has_a_docstring() -> None:
    classes = [each for each in exported().values() if isinstance(each, type)]
    things = {**exported(), **{f"{each.__name__}.{name}": value for each in classes for name, value in members(each)}}
    assert [name for name, thing in things.items() if not prose(thing)] == []


def test_the_reference_is_up_to_date() -> None:
    assert PAGE.read_text(encoding="utf-8") == page(), "run: python docs/make_reference.py"
