"""A game with one of everything in it, and good arguments for every public member, which is found by introspection."""

import enum
import functools
import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from panda3d.core import CardMaker, NodePath
from promises import outline
from stages import tick

import navplugin
from navplugin import Agent, Baking, Body, EventKind, Layout, NavPlugin, Order, Settings, World
from navplugin.panda.nodes import NodeAgent, NodeBody
from navplugin.world.world import simulation_of

EXPORTS = [*(getattr(navplugin, name) for name in navplugin.__all__), NodeAgent, NodeBody]
CLASSES = [each for each in EXPORTS if inspect.isclass(each) and not issubclass(each, enum.Enum | Exception | tuple)]
SPECIAL = ("__getitem__", "__contains__", "__iter__")
CONSTRUCTED = (Baking, Layout, NavPlugin, Settings, World)  # a game calls these; the rest are handed to it


class Member(NamedTuple):
    """A public way in: a function, a constructor, a method, or the getter or the setter of a property."""

    owner: type | None
    name: str
    kind: str
    function: Callable[..., Any]

    def __str__(self) -> str:
        return f"{self.owner.__name__ if self.owner else 'navplugin'}.{self.name}{'=' * (self.kind == 'setter')}"

    @property
    def is_bound(self) -> bool:
        return self.kind != "function"


def members() -> Iterator[Member]:
    """Yield them all. One that a class inherits from another public class is that one's."""
    yield from (Member(None, each.__name__, "function", each) for each in EXPORTS if inspect.isfunction(each))
    yield from (Member(None, each.__name__, "function", each) for each in CONSTRUCTED)
    for owner in CLASSES:
        for name in dir(owner):
            found = inspect.getattr_static(owner, name)
            is_anothers = any(getattr(each, name, None) is found for each in owner.__mro__[1:] if each in CLASSES)
            if is_anothers or (name.startswith("_") and name not in SPECIAL):
                continue
            if isinstance(found, property):
                yield Member(owner, name, "getter", found.fget)
                yield from [Member(owner, name, "setter", found.fset)] if found.fset else []
            elif isinstance(found, staticmethod | classmethod):
                yield Member(owner, name, "function", getattr(owner, name))
            elif inspect.isfunction(found):
                yield Member(owner, name, "method", found)


MEMBERS = list(members())


@functools.cache
def getters_of(kind: type) -> list[Callable[[Any], Any]]:
    """Return those of a class's getters whose values a refused call must leave alone."""
    getters = (each for each in MEMBERS if each.kind == "getter" and issubclass(kind, each.owner))
    return [each.function for each in getters if each.name != "stats"]


def card(parent: NodePath, x: float, y: float, size: float) -> NodePath:
    node = parent.attach_new_node("card")
    node.attach_new_node(CardMaker("face").generate()).set_hpr_scale(0, -60, 0, size, 1, size)
    node.set_pos(x, y, 0)
    return node


class Game:
    """A plugin in lockstep, with agents and bodies of both kinds, and every kind of part."""

    def __init__(self, base: Any) -> None:
        self.base, self.root = base, base.render.attach_new_node("ship")
        self.layout = layout = Layout(cell_size=1)
        layout.add_room("hold", outline(0, 0, 8, 8))
        layout.add_room("pod", outline(10, 0, 14, 4))
        layout.add_corridor("spur", [(7, 6), (10, 6)])
        layout.add_door("hatch", (9, 5), (9, 7))
        layout.add_obstacle("crate", outline(4, 4, 5, 5))
        layout.add_area("mud", outline(1, 4, 3, 7))
        layout.add_link("vent", (7, 1), (11, 1), duration=9)
        layout.add_lift("hoist", outline(-3, 0, 0, 3), [(0, 0, 0), (0, 0, 4)])
        layout.add_module("cargo", ["crate"])
        self.nav = NavPlugin(base, layout, root=self.root, settings=Settings(lockstep=True))
        self.world = world = self.nav.world
        self.agent, self.body = world.add_agent((7, 1)), world.add_body((6, 3))
        self.node_agent, self.node_body = self.nav.add_agent(self.node(1, 1)), self.nav.add_body(self.node(3, 3))
        self.prey, self.spare = world.add_agent((2, 7)), self.node(4, 1)
        self.order, self._bakings = self.node_agent.go_to((6, 7)), []
        self._subjects = [layout, *map(layout.__getitem__, layout), self.nav, world, world.settings, self.agent]
        self._subjects += [self.body, self.node_agent, self.node_body, self.order, self.node_agent.route]

    def node(self, x: float, y: float) -> NodePath:
        return card(self.root, x, y, 1)

    def run(self, frames: int) -> None:
        for _ in range(frames):
            tick(1 / 15)
            self.base.taskMgr.step()

    def close(self) -> None:
        self.nav.destroy()
        for baking in self._bakings:
            baking.cancel()
            baking._abandon()
        self.root.remove_node()

    def subject(self, kind: type) -> Any:
        """Return the game's instance of a class."""
        if kind in (Agent, Body):  # in a plugin, those with no node are of the subclasses too
            return self.agent if kind is Agent else self.body
        if kind in (NodeAgent, NodeBody):
            return self.node_agent if kind is NodeAgent else self.node_body
        if not any(type(each) is kind for each in self._subjects):
            self._subjects.append(getattr(self, f"_new_{kind.__name__.lower()}")())
        return next(each for each in self._subjects if type(each) is kind)

    def call(self, member: Member, arguments: dict[str, Any]) -> Any:
        own = [self.subject(member.owner)] if member.is_bound else []
        result = member.function(*own, *arguments.pop("*", ()), **arguments)
        if isinstance(result, NavPlugin):
            result.destroy()
        self._bakings += [result] * isinstance(result, Baking)
        return result

    def arguments(self, member: Member) -> dict[str, Any]:
        """Return good arguments for a member, all of which it could be given. Those of `*args` are under "*"."""
        good, found = self._good(member), {}
        for each in list(inspect.signature(member.function).parameters.values())[member.is_bound :]:
            name = member.name if member.kind == "setter" else each.name
            if each.kind is each.VAR_KEYWORD:
                found |= dict.fromkeys(each.annotation.__args__[0].__annotations__) | {"name": "level", "max_slope": 70}
            elif each.kind is each.VAR_POSITIONAL:
                found["*"] = ()
            elif each.default is not each.empty:
                found[each.name] = each.default
            elif name in good:
                found[each.name] = good[name]
            else:
                assert member.kind == "setter", f"Game._good has no value for the argument {name} of {member}"
                found[each.name] = getattr(self.subject(member.owner), name)
        return found

    def state(self) -> list[Any]:
        """Return all that a game could see."""
        seen = [[dict(vars(self.layout[name])) for name in self.layout], self.root.get_num_children()]
        for kind in (World, Agent, Body, NodeAgent, NodeBody, Order):
            seen += [repr(get(self.subject(kind))) for get in getters_of(kind)]
        tasks = self.base.taskMgr.mgr.find_task_chain("default").get_num_tasks()  # the worker's come and go
        return [*seen, len(simulation_of(self.world).registry.by_row), tasks]

    def _good(self, member: Member) -> dict[str, Any]:
        points = dict.fromkeys(("position", "start", "place", "source", "listener"), (2.0, 2.0))
        points |= dict.fromkeys(("goal", "end", "destination", "viewer", "offset"), (6.0, 2.0))
        good = points | {
            "agents": [self.agent],
            "base": self.base,
            "callback": lambda _: None,
            "carry": 5,
            "dt": 0.1,
            "first": "hold",
            "index": 1,
            "kind": EventKind.ARRIVED,
            "layout": self.layout,
            "lift": "hoist",
            "module": "cargo",
            "name": "pod" if member.name in ("remove", "__getitem__") else "new",
            "nodepath": self.spare,
            "number": self.agent.id,
            "saved_id": self.agent.id,
            "outline": outline(1, 2, 2, 3),
            "part": "crate",
            "parts": ["pod"],
            "places": [(2, 2), "pod"],
            "points": [(4, 7), (4, 12)],
            "second": "pod",
            "stops": [(0, 0, 0), (0, 0, 3)],
            "target": self.prey,
            "threats": [self.body],
            "walkable": [[1, 0], [1, 1]],
        }
        if member.name == "dock":
            good["other"] = Layout.from_array([[1]])
        if member.name in ("bake", "Baking"):
            good["source"] = card(NodePath("level"), 0, 0, 3)
        if member.name in ("load", "save"):
            saved, good["file"] = (self.layout, "ship.toml") if member.owner is Layout else (self.world, "game.nav")
            if not Path(good["file"]).exists():
                saved.save(good["file"])
        return good

    def _new_baking(self) -> Baking:
        self._bakings.append(baking := Baking(self.base, card(NodePath("level"), 0, 0, 3), max_slope=70))
        while not baking.is_done:
            self.run(1)
        return baking

    def _new_crossing(self) -> Any:
        self.agent.go_to("pod")
        self.run(30)
        return self.agent.crossing

    def _new_noise(self) -> Any:
        return self.world.noise((2, 2), 5)
