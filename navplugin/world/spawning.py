"""Checks what a new agent or body is to be like, and adds it."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from navplugin.errors import NavError, PointLike, number, positive, shown, truth
from navplugin.grid.live import checked_filter
from navplugin.sim.places import PlaceLike
from navplugin.sim.records import AgentRecord, Record
from navplugin.world.handles import Resolver


def checked_team(team: object) -> str:
    """Return a team's name, if it is one."""
    if not isinstance(team, str):
        raise NavError(f"team must be a name (a string), not {shown(team)}")
    return team


def checked_limit(what: str, limit: float | None) -> float:
    """Return a limit, which is infinite for None."""
    return math.inf if limit is None else positive(what, limit)


def new_agent(
    resolver: Resolver,
    *,
    radius: float,
    speed: float,
    team: str,
    keys: Iterable[str],
    priority: float,
    mass: float,
    acceleration: float | None,
    turn_rate: float | None,
    costs: Mapping[str, float] | None,
    height: float | None,
    max_slope: float | None,
) -> AgentRecord:
    """Return the record of an agent that has yet to be added. The options are those of `World.add_agent`."""
    return AgentRecord(
        radius=resolver.sim.registry.checked_radius(radius),
        team=checked_team(team),
        query_filter=checked_filter(keys, costs, height, max_slope),
        speed=positive("speed", speed),
        priority=number("priority", priority),
        mass=positive("mass", mass),
        acceleration=checked_limit("acceleration", acceleration),
        turn_rate=math.radians(checked_limit("turn_rate", turn_rate)),
    )


def add_agent(resolver: Resolver, agent: AgentRecord, position: PlaceLike, heading: float, by_game: bool) -> Any:
    """Add an agent, and return its handle."""
    truth("moved_by_game", by_game)
    resolver.sim.registry.check_room()
    resolver.sim.population.add_agent(agent, resolver.agent_position(position, agent), heading, by_game)
    return resolver.adopt(agent)


def add_body(resolver: Resolver, position: PointLike, radius: float) -> Record:
    """Add a body, whose radius has been checked or is 0."""
    resolver.sim.registry.check_room()
    resolver.sim.registry.add(body := Record(radius=radius), resolver.body_position(position, radius))
    resolver.adopt(body)
    return body
