"""The lasting state: what a game has said, and where everyone is. Every later version reads it.

So a key is never removed and never changes its meaning, and a new one has a default. Agents that are restored from
this alone search and plan afresh.
"""

import math
from typing import Any, get_args

from navplugin._kernels import AGENT
from navplugin.errors import NavError, Xyz, at_least, number, point, shown
from navplugin.layout.files.writing import text_of
from navplugin.layout.layout import store_of
from navplugin.world.agents import Agent
from navplugin.world.dice import WORD
from navplugin.world.events import Event, EventKind, Pending
from navplugin.world.handles import Body, _Handle
from navplugin.world.orders import Order, OrderKind, Outcome
from navplugin.world.saving.crowd_checks import MOST
from navplugin.world.saving.orders import describe_gaze, describe_order, give_order
from navplugin.world.saving.tables import Table, finite_or_none
from navplugin.world.settings import Settings
from navplugin.world.world import World

ENDINGS = [each.name for each in Outcome if each.name in EventKind.__members__]


def lasting_state(world: World) -> dict[str, Any]:
    """Return a world's lasting state."""
    changes, settings = world._grid._changes, world.settings

    def carried(p: Xyz) -> Xyz:
        """Return where a point will be, once the world has felt the floors that have been moved."""
        for ride in changes.floor_moves if changes else ():
            p = ride.of_point(p)
        return p

    agents = [
        {
            "id": agent.id,
            "position": carried(agent._crossing.end if agent._crossing else agent.position),
            "heading": agent.heading,
            **_traits_of(agent),
            "moved_by_game": agent.moved_by_game,
            "is_paused": agent.is_paused,
            "order": describe_order(agent, carried),
            "faces": describe_gaze(agent, carried),
        }
        for agent in world.agents
    ]
    events = [each.news for each in world._events.pending() if isinstance(each, Pending)]
    return {
        "layout": text_of(store_of(world._layout)),
        "settings": {"seed": int(settings.seed), "search_delay": world.search_delay, "lockstep": settings.lockstep},
        "tick": world.tick,
        "last_id": world._last_id,
        "random": world._dice.state,
        "agents": agents,
        "bodies": [{"id": body.id, "position": body.position, "radius": body.radius} for body in world.bodies],
        "endings": [
            {"outcome": event.kind.name, "agent": event.agent.id, "other": event.other and event.other.id}
            | ({"kind": event.order.kind} if event.order else {})
            for event in events
            if isinstance(event, Event) and event.kind.name in ENDINGS
        ],
    }


def settings_in(state: Table) -> Settings:
    """Return the settings of a lasting state."""
    given = state.table("settings")
    delay = at_least("search_delay", given.take("search_delay"), 0)
    return Settings(seed=given.take("seed", int), search_delay=delay, lockstep=given.take("lockstep", bool))


def fill_afresh(world: World, state: Table) -> None:
    """Give a new world the agents, bodies and orders of a lasting state."""
    agents, bodies = state.tables("agents"), state.tables("bodies")
    world._ticks, last_id = state.count("tick", MOST), state.count("last_id", MOST**2)
    world._dice.state, newest = state.count("random", WORD), 0
    placers = [(each, _place_agent) for each in agents] + [(each, _place_body) for each in bodies]
    for entry, place in sorted(placers, key=lambda each: each[0].take("id", int)):
        if not newest < (newest := entry.take("id", int)) <= last_id:
            raise NavError(f"the id {shown(newest)} is out of range, or is used twice")
        world._last_id = newest - 1
        world._check_room()
        place(world, entry)
    world._last_id = last_id
    for entry in agents:
        agent = world[entry.take("id")]
        if entry.take("order") is not None:
            give_order(agent, entry.table("order"))
        if "faces" in entry:
            faced = entry.take("faces", int | list | None)
            agent.face(world[faced] if isinstance(faced, int) else faced)
        if entry.take("is_paused", bool):
            agent.pause()
    for entry in state.tables("endings"):
        _report_ending(world, entry)


def _traits_of(agent: Agent) -> dict[str, Any]:
    return {
        "radius": agent.radius,
        "speed": agent.speed,
        "team": agent.team,
        "keys": sorted(agent.keys),
        "priority": agent.priority,
        "acceleration": finite_or_none(agent._acceleration),
        "turn_rate": finite_or_none(math.degrees(agent._turn_rate)),
        "costs": dict(agent.costs),
    }


def _place_agent(world: World, entry: Table) -> None:
    """Add an agent just where it was, which may be where the floor is gone."""
    names = ("radius", "speed", "team", "keys", "priority", "acceleration", "turn_rate", "costs")
    agent = Agent(world, **{name: entry.take(name) for name in names})
    position, heading = point("a position", entry.take("position")), number("a heading", entry.take("heading"))
    world._occupy(agent, AGENT, position, heading)
    agent._traveller.row, agent._last_room = agent._row, agent.room
    agent._equip()
    agent.moved_by_game = entry.take("moved_by_game")


def _place_body(world: World, entry: Table) -> None:
    radius = number("a radius", entry.take("radius"))
    world._place_body(Body(world, radius and world._checked_radius(radius)), entry.take("position"))


def _report_ending(world: World, entry: Table) -> None:
    """Post again the end of an order that the game has yet to hear of."""
    if (name := entry.take("outcome", str)) not in ENDINGS:
        raise NavError(f"no order ends {shown(name)}")
    kind: Any = entry.take("kind", str) if "kind" in entry else "chase" if name == "LOST" else "go_to"
    if kind not in get_args(OrderKind):
        raise NavError(f"there is no such order as {shown(kind)}")
    agent = world._by_id.get(entry.take("agent", int))
    other: _Handle | None = world._by_id.get(entry.take("other", int | None))
    if isinstance(agent, Agent):
        order = Order(kind)
        order._outcome, order._blocker = Outcome[name], other if Outcome[name] is Outcome.BLOCKED else None
        world._events._restored.append(Pending(Event(EventKind[name], agent, order, other)))
