"""Makes every public call, in any order, and has the soak's referee judge each step in between.

HYPOTHESIS_PROFILE=thorough runs it for many minutes, on new seeds, and shrinks what fails.
"""

import functools
import inspect
import sys
from pathlib import Path

import pytest
from agent_rules import AgentRules
from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import run_state_machine_as_test
from layout_rules import LayoutRules
from machine_base import LEVELS
from plugin_rules import PluginRules
from query_rules import QueryRules

import navplugin
from benchmarks.soak.engine import Engine

HERE = str(Path(__file__).parent)
REFEREE = str(Path(inspect.getfile(Engine)).parent)
OPERATORS = ("__contains__", "__getitem__", "__iter__")


class WorldMachine(LayoutRules, AgentRules, QueryRules):
    pass


class PluginMachine(LayoutRules, PluginRules, QueryRules):
    pass


@pytest.fixture(scope="module", autouse=True)
def engine():
    PluginMachine.engine = Engine()
    yield
    PluginMachine.engine.destroy()


@pytest.mark.parametrize(("machine", "share"), [(WorldMachine, 1), (PluginMachine, 0.4)])
def test_the_promises_hold_whatever_is_called(machine, share):
    chosen = settings(
        max_examples=round(settings().max_examples * share),
        stateful_step_count=40,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate] if settings().derandomize else [Phase.generate, Phase.shrink],  # that takes minutes
    )
    run_state_machine_as_test(machine, settings=chosen)


def public_members():
    """Yield the class, the name and the definition of each method and property of the package's public classes."""
    exported = [getattr(navplugin, name) for name in navplugin.__all__]
    owners = {owner for each in exported if isinstance(each, type) for owner in each.__mro__}
    for owner in (each for each in owners if each.__module__.startswith("navplugin.")):
        for name, member in list(vars(owner).items()):
            is_call = inspect.isfunction(member) or isinstance(member, property | classmethod | staticmethod)
            if is_call and (not name.startswith("_") or name in OPERATORS):
                yield owner, name, member


def test_every_public_call_has_a_rule(monkeypatch):
    unused = set()

    def noted(function, label):
        """A call counts only if a rule or the referee makes it, and not the package itself."""
        unused.add(label)

        @functools.wraps(function)
        def call(*arguments, **options):
            if sys._getframe(1).f_code.co_filename.startswith((HERE, REFEREE)):
                unused.discard(label)
            return function(*arguments, **options)

        return call

    for owner, name, member in public_members():
        label = f"{owner.__name__}.{name}"
        if isinstance(member, property):
            member = property(noted(member.fget, label), member.fset and noted(member.fset, f"{label} = "))
        elif isinstance(member, classmethod | staticmethod):
            member = type(member)(noted(member.__func__, label))
        else:
            member = noted(member, label)
        monkeypatch.setattr(owner, name, member)
    for name in navplugin.__all__:
        if inspect.isfunction(function := getattr(navplugin, name)):
            monkeypatch.setattr(navplugin, name, noted(function, name), raising=False)

    for seed, level in enumerate([*LEVELS, *["rooms"] * 5]):
        for kind in (WorldMachine, PluginMachine) if unused else ():
            machine = kind()
            try:
                machine.start(level, seed, lockstep=seed % 2 == 1)
                for _, rule in inspect.getmembers(machine, lambda each: hasattr(each, "is_act")):
                    rule(seed, (1, 0.1))
            finally:
                machine.teardown()
    assert not unused
