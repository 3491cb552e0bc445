"""Every public member, called when it may not be and with what it cannot take. Only NavError may come out."""

import contextlib
import math
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from members import MEMBERS, Game
from panda3d.core import NodePath

from navplugin import Agent, Body, Door, Lift, Link, NavError, World
from navplugin.world.world import simulation_of

pytest_plugins = ["stages"]
pytestmark = pytest.mark.filterwarnings("error", "ignore:.*may be baked wrongly")

NEVER_RIGHT = [object(), math.nan, -math.inf, 1e300, 10**5000, 1j, (math.nan, 0), (0, 0, math.inf), (1e300, 0)]
SELDOM_RIGHT = [
    *(None, True, 0, -1, 1e-300, 1e-9, 1e9, math.inf, Fraction(1, 3), np.float32(0.5), "", "\0\ud800", b"ab"),
    *((), [[]], {"a": 1}, {1, 2}, (9e11, -9e11, 9e11), [(0, 0), (1e9, 0), (0, 1e9)], range(10**12), NodePath()),
    *(np.array(1.0), np.zeros(2), np.zeros((2, 2)), np.array(["a", "b"])),
]
REPEATABLE = ("remove", "destroy")  # doing these again does nothing
OUTLIVE = ("Layout.", "Door.", "Link.", "Lift.", "Baking.", "Noise.", "World.stats")  # still good without the plugin
TAKE_ANYTHING = [("__contains__", "name")]


def each(kinds, owners=object):
    chosen = [member for member in MEMBERS if member.kind in kinds and issubclass(member.owner or object, owners)]
    return pytest.mark.parametrize("member", chosen, ids=str)


@pytest.fixture
def new_game(timed_base, tmp_path, monkeypatch):
    """Start a game, and end the one before."""
    monkeypatch.chdir(tmp_path)
    with contextlib.ExitStack() as stack:

        def start(member):
            stack.close()
            game = Game(timed_base)
            stack.callback(game.close)
            if member.is_bound:
                game.subject(member.owner)
            return game

        yield start


class Untouchable:
    """Stands in for a world's crowd, which only its own thread may read, and only at rows that are in use."""

    def __getattr__(self, name):
        return lambda *_: pytest.fail(f"the crowd's {name} was called")


def check_refusal(game, member, call):
    """A call must be refused. So must a getter, unless it only returns a value that it holds itself."""
    sim = simulation_of(game.world)
    with pytest.MonkeyPatch.context() as patch:
        for owner, name in ((sim, "table"), (sim.registry, "table"), (sim.router, "table"), (sim.population, "bodies")):
            patch.setattr(owner, name, Untouchable())
        with contextlib.suppress(NavError) if member.kind == "getter" else pytest.raises(NavError):
            call()


@each(["function", "method", "setter"])
def test_any_argument_is_either_taken_or_refused_with_nothing_changed(new_game, member):
    game = new_game(member)
    game.call(member, game.arguments(member))
    game, faults = new_game(member), []
    for name in game.arguments(member):
        before = game.state()
        for number, value in enumerate(NEVER_RIGHT + SELDOM_RIGHT):
            try:
                game.call(member, game.arguments(member) | {name: [value] if name == "*" else value})
            except NavError:
                if game.state() == before:
                    continue
                faults.append((name, number, "is refused, but changes something"))
            except Exception as error:
                faults.append((name, number, repr(error)[:80]))
            else:
                if number < len(NEVER_RIGHT) and (member.name, name) not in TAKE_ANYTHING:
                    faults.append((name, number, "is taken"))
                if member.owner in (World, None) and game.state() == before:  # a query, or something new of its own
                    continue
                game.run(2)
                assert np.isfinite([(*agent.position, agent.heading) for agent in game.world.agents]).all()
            game = new_game(member)
            before = game.state()
    assert not faults, "\n".join(map(str, faults))


@each(["method", "getter", "setter"])
def test_a_call_from_another_thread_is_refused(new_game, member):
    game = new_game(member)
    arguments, before = game.arguments(member), game.state()
    with ThreadPoolExecutor(1) as other:
        check_refusal(game, member, lambda: other.submit(game.call, member, arguments).result())
    assert game.state() == before


@each(["method", "getter", "setter"], Agent | Body)
def test_a_call_on_a_removed_agent_or_body_is_refused_also_once_its_row_is_taken(new_game, member):
    game = new_game(member)
    arguments = game.arguments(member)
    game.subject(member.owner).remove()
    heir = game.world.add_agent((6, 6))
    if member.name in REPEATABLE:
        game.call(member, arguments)
    else:
        check_refusal(game, member, lambda: game.call(member, arguments))
    assert (heir.position, heir.order) == ((6, 6, 0), None)


@each(["method", "setter"], Door | Link | Lift)
def test_a_call_on_a_removed_part_is_refused(new_game, member):
    game = new_game(member)
    game.layout.remove(game.subject(member.owner))
    check_refusal(game, member, lambda: game.call(member, game.arguments(member)))


@each(["method", "setter"])
def test_a_removed_agent_body_or_part_is_refused_as_an_argument(new_game, member):
    game = new_game(member)
    gone = [game.world.add_agent((6, 6)), game.world.add_body((6, 6)), game.node(1, 1)]
    gone += [game.layout.add_room("shed", [(20, 0), (24, 0), (24, 4)])]
    gone[0].remove(), gone[1].remove(), gone[2].remove_node(), game.layout.remove("shed")
    for name in game.arguments(member):
        for value in (*gone, *([one] for one in gone)) if (member.name, name) not in TAKE_ANYTHING else ():
            with pytest.raises(NavError):
                game.call(member, game.arguments(member) | {name: [value] if name == "*" else value})


@each(["method", "getter", "setter"])
def test_a_call_after_the_plugin_is_destroyed_is_refused(new_game, member):
    game = new_game(member)
    arguments = game.arguments(member)
    game.nav.destroy()
    if member.name in REPEATABLE or str(member).startswith(OUTLIVE):
        game.call(member, arguments)
    else:
        check_refusal(game, member, lambda: game.call(member, arguments))
