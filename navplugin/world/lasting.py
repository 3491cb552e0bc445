"""The lasting state of a saved game: what the game has said, and where everyone is. Every later version reads it.

So a key is never removed and never changes its meaning, and a new one has a default. It is restored by making the
game's calls again, so agents that are restored from this alone search and plan afresh.
"""

import math
from collections.abc import Callable
from typing import Any, get_args

from navplugin.errors import NavError, Xyz, at_least, number, point, shown, truth
from navplugin.layout.layout import store_of
from navplugin.savegame.layouts import tables_of
from navplugin.savegame.tables import Table, finite_or_none
from navplugin.sim.behaviours.patrol import Patrol
from navplugin.sim.events import DispatcherState, EventKind, EventRecord, Pending
from navplugin.sim.outcomes import Order, OrderKind, Outcome
from navplugin.sim.places import Anchor, anchor_of, place_of, spots_of
from navplugin.sim.random_source import WORD
from navplugin.sim.records import AgentRecord, NodeOptions, Record
from navplugin.sim.settings import Settings
from navplugin.sim.simulation import Simulation
from navplugin.sim.soundness import MOST
from navplugin.world.giving import OrderGiver
from navplugin.world.handles import Resolver
from navplugin.world.spawning import add_body, new_agent

ENDINGS = [each.name for each in Outcome if each.name in EventKind.__members__]
TRAITS = ("radius", "speed", "team", "keys", "priority", "acceleration", "turn_rate", "costs")
LATER_TRAITS: dict[str, Any] = {"mass": 1, "height": None, "max_slope": None}  # which the first version lacks


def lasting_state(sim: Simulation) -> dict[str, Any]:
    """Return a simulation's lasting state."""
    registry, settings, changes = sim.registry, sim.settings, sim.grid.noted

    def carried(*spots: Xyz) -> Xyz:
        """Return where the first spot will be, once the agents have gone with the floors that have been moved."""
        for move in changes.floor_moves if changes else ():
            if any(map(move.carries, spots)):
                spots = tuple(map(move.motion.of_point, spots))
        return spots[0]

    events = [each.news for each in sim.events.export().pending if isinstance(each, Pending)]
    return {
        "layout": tables_of(store_of(sim.layout)),
        "settings": {"seed": int(settings.seed), "search_delay": sim.router.delay, "lockstep": settings.lockstep},
        "tick": sim.clock.ticks,
        "last_id": registry.last_id,
        "random": sim.random.state,
        "agents": [_agent_entry(sim, agent, carried) for agent in registry.agents()],
        "bodies": [{"id": b.id, "position": sim.cabins.end_of_trip(b), "radius": b.radius} for b in registry.bodies()],
        "nodes": [
            {"id": each.id, **each.node_options._asdict()} for each in registry.by_row.values() if each.node_options
        ],
        "endings": [
            {"outcome": event.kind.name, "agent": event.agent.id, "other": getattr(event.other, "id", None)}
            | ({"kind": event.order.kind} if event.order else {})
            for event in events
            if isinstance(event, EventRecord) and event.agent and event.kind.name in ENDINGS
        ],
    }


def _agent_entry(sim: Simulation, agent: AgentRecord, carried: Callable[..., Xyz]) -> dict[str, Any]:
    faced = agent.faced
    return {
        "id": agent.id,
        "position": carried(agent.transit.end if agent.transit else sim.registry.position(agent)),
        "heading": sim.table.heading(agent.row),
        "radius": agent.radius,
        "full_radius": sim.growth.full_radius(agent),
        "speed": agent.speed,
        "team": agent.team,
        "keys": sorted(agent.query_filter.keys),
        "priority": agent.priority,
        "mass": agent.mass,
        "height": agent.query_filter.height,
        "max_slope": agent.query_filter.max_slope,
        "acceleration": finite_or_none(agent.acceleration),
        "turn_rate": finite_or_none(math.degrees(agent.turn_rate)),
        "costs": dict(agent.query_filter.costs),
        "moved_by_game": sim.population.bodies.is_moved_by_game(agent.row),
        "is_paused": bool(agent.pause),
        "order": _order_entry(sim, agent, carried),
        "faces": faced.id if isinstance(faced, Record) else carried(faced.point) if faced else None,
    }


def _order_entry(sim: Simulation, agent: AgentRecord, carried: Callable[..., Xyz]) -> dict[str, Any] | None:
    """Return an agent's order, if it has one, as the call that would give it again."""

    def place(anchor: Anchor) -> str | Xyz:
        return found.name if (found := place_of(sim.layout, anchor)) else carried(*spots_of(anchor))

    entry: dict[str, Any]
    if not agent.order:
        return None
    if behaviour := sim.orders.behaviours.get(agent):
        entry = behaviour.arguments(place)
    elif agent.target and (pursuit := agent.pursuit):
        chase: dict[str, Any] = {"reach": pursuit.distance, "flank": pursuit.flanks}
        entry = chase if pursuit.kind == "chase" else {"distance": pursuit.distance, "offset": pursuit.offset}
        entry["target"] = agent.target.id
    elif agent.pause and agent.pause.goal:
        entry = {"goal": place(agent.pause.goal), "patience": agent.pause.patience, "partial": False}
    elif agent.destination:
        entry = {"goal": place(anchor_of(agent.destination)), "patience": agent.patience, "partial": False}
    else:
        return None
    if agent.order.kind == "go_to":
        entry["heading"] = sim.orders.steering(agent).final_heading()
    if "patience" in entry:
        entry["patience"] = finite_or_none(entry["patience"])
    return {"kind": agent.order.kind, **entry}


def settings_in(state: Table) -> Settings:
    """Return the settings of a lasting state."""
    given = state.table("settings")
    delay = at_least("search_delay", given.take("search_delay"), 0)
    return Settings(seed=given.take("seed", int), search_delay=delay, lockstep=given.take("lockstep", bool))


def fill_afresh(resolver: Resolver, state: Table) -> None:
    """Give a new world the agents, bodies and orders of a lasting state."""
    sim, agents = resolver.sim, state.tables("agents")
    sim.clock.ticks, last_id = state.count("tick", MOST), state.count("last_id", MOST**2)
    sim.random.state, newest = state.count("random", WORD), 0
    placers = [(each, _place_agent) for each in agents] + [(each, _place_body) for each in state.tables("bodies")]
    for entry, place in sorted(placers, key=lambda each: each[0].take("id", int)):
        if not newest < (newest := entry.take("id", int)) <= last_id:
            raise NavError(f"the id {shown(newest)} is out of range, or is used twice")
        sim.registry.last_id = newest - 1
        place(resolver, entry)
    sim.registry.last_id = last_id
    for entry in agents:
        agent = sim.registry.by_id[entry.take("id")]
        assert isinstance(agent, AgentRecord)
        if "full_radius" in entry:
            sim.growth.resize(agent, sim.registry.checked_radius(entry.take("full_radius")))
        if entry.take("order") is not None:
            _give_order(resolver, agent, entry.table("order"))
        faced = entry.get("faces", int | list | None)
        OrderGiver(resolver, agent).face(resolver.handle_with(faced) if isinstance(faced, int) else faced)
        if entry.take("is_paused", bool):
            sim.orders.pause(agent)
    endings = (_ending(sim, entry) for entry in state.tables("endings"))
    sim.events.restore(DispatcherState([Pending(each) for each in endings if each], is_overdue=False))


def restore_node_options(sim: Simulation, state: Table) -> None:
    """Give a loaded world's agents and bodies the options that their nodes had."""
    for entry in state.tables("nodes") if "nodes" in state else ():
        if (record := sim.registry.by_id.get(entry.take("id", int))) is None:
            raise NavError(f"a node belongs to the id {shown(entry.take('id'))}, which no agent or body has")
        height = number("origin_height", entry.take("origin_height"))
        tilts = entry.get("tilts", bool | None) or False
        record.node_options = NodeOptions(entry.take("forward", str | None), entry.take("turns", bool), height, tilts)


def _place_agent(resolver: Resolver, entry: Table) -> None:
    """Add an agent just where it was, which may be where the floor is gone."""
    resolver.sim.registry.check_room()
    later = {name: entry.take(name) if name in entry else default for name, default in LATER_TRAITS.items()}
    agent = new_agent(resolver, **{name: entry.take(name) for name in TRAITS}, **later)
    position, heading = point("a position", entry.take("position")), number("a heading", entry.take("heading"))
    resolver.sim.population.add_agent(agent, position, heading, truth("moved_by_game", entry.take("moved_by_game")))
    resolver.adopt(agent)


def _place_body(resolver: Resolver, entry: Table) -> None:
    radius = number("a radius", entry.take("radius"))
    add_body(resolver, entry.take("position"), radius and resolver.sim.registry.checked_radius(radius))


def _give_order(resolver: Resolver, agent: AgentRecord, order: Table) -> None:
    give, take = OrderGiver(resolver, agent), order.take
    match take("kind"):
        case "go_to":
            give.go_to(take("goal"), order.limit("patience"), take("partial"), order.get("heading"))
        case "chase":
            give.chase(resolver.handle_with(take("target")), take("reach"), order.get("flank") or False)
        case "follow":
            give.follow(resolver.handle_with(take("target")), take("distance"), order.get("offset"))
        case "flee":
            give.flee([*map(resolver.handle_with, take("threats", list)), *take("places", list)], take("distance"))
        case "wander":
            give.wander(take("around"), take("within"), take("wait"), order.limit("patience"))
        case "patrol":
            give.patrol(take("places"), take("wait"), take("back_and_forth"), order.limit("patience"))
            if isinstance(patrol := resolver.sim.orders.behaviours[agent], Patrol):
                patrol.turn = order.count("turn", MOST)
        case kind:
            raise NavError(f"there is no such order as {shown(kind)}")


def _ending(sim: Simulation, entry: Table) -> EventRecord | None:
    """Return the end of an order that the game has yet to hear of, unless its agent has gone."""
    if (name := entry.take("outcome", str)) not in ENDINGS:
        raise NavError(f"no order ends {shown(name)}")
    kind: Any = entry.take("kind", str) if "kind" in entry else "chase" if name == "LOST" else "go_to"
    if kind not in get_args(OrderKind):
        raise NavError(f"there is no such order as {shown(kind)}")
    agent, other = map(sim.registry.by_id.get, (entry.take("agent", int), entry.take("other", int | None)))
    return (
        EventRecord(EventKind[name], agent, Order(kind, Outcome[name]), other)
        if isinstance(agent, AgentRecord)
        else None
    )
