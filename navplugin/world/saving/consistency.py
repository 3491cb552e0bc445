"""Checks that a restored world's objects agree with each other and with its crowd, as the world relies on."""

import math
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from navplugin._kernels import AGENT, BODY, CHASING, FAR, NOTICE_TARGET_REACHED, RIDER, TARGET_POINT, VACANT
from navplugin.errors import MAX_MAGNITUDE, at_least, cost_table, number, positive
from navplugin.grid.live import PLAIN, LiveGrid, QueryFilter
from navplugin.layout.moving_floors import FloorMove
from navplugin.layout.parts import Door
from navplugin.search.queue import Request
from navplugin.world.agents import Agent
from navplugin.world.crossings import Crossing
from navplugin.world.handles import Body, _Handle
from navplugin.world.journeys import Stage
from navplugin.world.queues import Queue
from navplugin.world.rows import SPARE_FILTERS
from navplugin.world.saving.columns import Columns
from navplugin.world.saving.crowd_checks import MOST, require
from navplugin.world.saving.duty_checks import check_roster, watched_by
from navplugin.world.thinking import ThinkerAhead, _Phase
from navplugin.world.timetable import LOCKSTEP_LEAD, Booking, Timetable
from navplugin.world.travellers import MOST_VAIN_DETOURS, Traveller
from navplugin.world.world import World


def check_numbering(grid: LiveGrid, doors: Sequence[Door | None]) -> None:
    """Refuse numbers for doors and links, unless each has one of its own."""
    present = [door for door in doors if door]
    require(len(present) == len(grid.doors.numbers) and set(present) == set(grid.doors.numbers), "a door has no number")
    numbers = list(grid._link_numbers.values())
    require(all(link in grid._link_numbers for link in grid.links.values()), "a link has no number")
    require(len(set(numbers)) == len(numbers), "two links have one number")
    require(all(0 < each <= grid._last_link for each in numbers), "a link's number is out of range")
    require(0 <= grid.number <= MOST and 0 <= grid._last_link <= MOST, "the grid's counts are out of range")


def check_world(world: World, objects: list[Any], crowd: Columns) -> None:
    """Refuse a world that could hand a kernel a row that it has not, or a line with no points."""
    require(0 <= world._ticks <= MOST and 0 <= world._share < 1, "its time is out of range")
    if world._lockstep and isinstance(world._thinker, ThinkerAhead):
        require(world._share == 0 and 0 <= world._lockstep.owed < math.inf, "its time is out of range")
        require(world._thinker._phase is not _Phase.COPIED, "its planning is unfinished")
    require(list(world._teams.values()) == list(range(len(world._teams))), "its teams are misnumbered")
    _check_filters(world)
    _check_rows(world, crowd)
    _check_router(world)
    check_roster(world)
    require(all(each._agent._crossing is each for each in world._queues.crossings.by_link.values()), "a rider is lost")
    for each in objects:
        match each:
            case _Handle() if world._handles.get(each._row) is not each:
                require(
                    each._row == -1 and not (each._chasers or each._watchers), "one that was removed is still in use"
                )
                require(not isinstance(each, Agent) or not (each._order or each._crossing), "a removed agent is busy")
            case Request():
                _check_request(world, each)
            case Traveller():
                _check_query_filter(each.query_filter)
                positive("speed", each.speed)
                require(0 <= each.shortcuts < 10, "an agent's shortcuts are out of range")
                require(0 <= each.vain_detours <= MOST_VAIN_DETOURS, "an agent's detours are out of range")
                _check_stages(each.onward)
            case Crossing():
                require(0 <= each._ticks_left <= each._ticks and each._ticks > 0, "a crossing's time is out of range")
                _check_stages([each._stage])
            case FloorMove():
                require(each.floors and each.headroom == world._layout.headroom, "a move is of no floor")
                for value in each.motion:
                    require(abs(value) <= 4 * MAX_MAGNITUDE, "a move is out of range")
            case Booking():
                require(each.work >= 0 and 0 <= each.ticks <= LOCKSTEP_LEAD, "a search's time is out of range")
            case Timetable():
                require(each.cell_size == world._layout.cell_size, "the searches are for another grid")
                require(0 <= each.lead <= LOCKSTEP_LEAD, "a search's time is out of range")
            case Queue():
                require(math.isfinite(each.nearer_at + each.advanced_at), "a queue's time is out of range")
    if changes := world._grid._changes:
        require(np.isfinite([*changes.everywhere, *changes.opened]), "an edit is out of range")


def _check_query_filter(query_filter: QueryFilter) -> None:
    require(cost_table("costs", dict(query_filter.costs)) == query_filter.costs, "an agent's costs are out of order")


def _check_filters(world: World) -> None:
    filters = world._filters
    require(next(iter(filters), None) == PLAIN, "the first view is not the plain one")
    require(list(filters.values()) == list(range(len(filters))), "its views are misnumbered")
    rows = len(world._handles) + len(world._vacant_rows)
    require(len(filters) <= 2 * (rows + 2) + SPARE_FILTERS, "it has too many views")
    for query_filter in filters:
        _check_query_filter(query_filter)


def _check_rows(world: World, crowd: Columns) -> None:
    fields = ("kind", "radius", "speed", "acceleration", "turn_rate", "view", "task", "target", "gaze.row")
    columns = [crowd[f"crowd.rows.{each}"].tolist() for each in fields]
    rows = [dict(zip(fields, row, strict=True)) for row in zip(*columns, strict=True)]
    handles = world._handles
    require(sorted([*handles, *world._vacant_rows]) == list(range(len(rows))), "its rows are misnumbered")
    require(all(rows[each]["kind"] == VACANT for each in world._vacant_rows), "a vacant row is in use")
    ids = {handle._id for handle in handles.values()}
    require(len(ids) == len(handles) and all(0 < each <= world._last_id for each in ids), "its ids are misnumbered")
    chases = {(agent, each) for agent in world.agents for each in watched_by(agent)}
    require(chases == {(agent, each) for each in handles.values() for agent in each._chasers}, "a chase is one-sided")
    gazes = {(agent, each) for agent, each in world._roster.gazes.items() if isinstance(each, _Handle)}
    require(gazes == {(agent, each) for each in handles.values() for agent in each._watchers}, "a gaze is one-sided")
    for index, handle in handles.items():
        row = rows[index]
        require(handle._row == index and handle._radius == row["radius"], "a row is another's")
        if handle._radius or isinstance(handle, Agent):
            world._checked_radius(handle._radius)
        if isinstance(handle, Agent):
            _check_agent(world, handle, row)
        else:
            require(row["kind"] == (BODY if handle._radius else TARGET_POINT), "a body's row is of another kind")
    for kind, index, other in zip(*(crowd[f"crowd.notices.{each}"] for each in ("kind", "row", "other")), strict=True):
        require(isinstance(handles.get(index), Agent), "a notice is for no agent")
        require(kind != NOTICE_TARGET_REACHED or other in handles, "a notice is of no target")


def _check_agent(world: World, agent: Agent, row: dict[str, Any]) -> None:
    traveller, target, crossing = agent._traveller, agent._target, agent._crossing
    require(row["kind"] == (RIDER if crossing else AGENT), "an agent's row is of another kind")
    require((traveller.row, traveller.radius) == (agent._row, agent._radius), "an agent's route is another's")
    number("priority", agent._priority)
    require((target is None) == (agent._pursuit is None), "a pursuit has no target")
    faced = world._roster.gazes.get(agent)
    require(row["gaze.row"] == (faced._row if isinstance(faced, _Handle) else -1), "an agent faces another")
    for name in ("acceleration", "turn_rate"):
        require(min(getattr(agent, f"_{name}"), FAR) == row[name], f"an agent has two values of {name}")
    require(agent.speed == row["speed"], "an agent has two speeds")
    require(world._filters.get(traveller.query_filter) == row["view"], "an agent has another's view")
    watched = watched_by(agent)
    require(len(set(watched) - {agent}) == len(watched), "an agent flees from one twice, or from itself")
    require(agent._order or not (watched or traveller.destination), "an idle agent has somewhere to go")
    require(traveller.target is None or (target and traveller.target == target._row), "a route is after another")
    require(row["task"] != CHASING or (target and row["target"] == target._row), "a chase is after another")
    require(traveller.request is None or world._router._asked.get(traveller.request) is traveller, "a search is lost")
    require(traveller.is_riding == bool(crossing) and agent._stands_for is agent, "a rider is lost")
    if crossing:
        require(world._queues.crossings.by_link.get(crossing.link) is crossing, "a crossing is lost")
        require(crossing._agent is agent, "a crossing is another's")
        bodies: list[Body] = [body for body in (crossing._entry, crossing._landing) if body]
        require(all(body._row >= 0 and body._stands_for is agent for body in bodies), "a rider's place is lost")
        require(crossing._entry is None or crossing._entry is not crossing._landing, "a rider has one place twice")


def _check_router(world: World) -> None:
    router, travellers = world._router, {agent._traveller for agent in world.agents}
    known = (*router.needs, *router.routeless, *router.sent_to_places, *router._asked.values())
    require(travellers.issuperset(known), "a search is for no agent")
    require(all(each.request is request for request, each in router._asked.items()), "a search is another's")
    require(all(request.is_answered for request in router._asked), "a search is unfinished")
    require(all(each.goal or each.target is not None for each in router.needs), "an idle agent wants a route")


def _check_request(world: World, request: Request) -> None:
    world._checked_radius(request.radius)
    positive("speed", request.speed)
    for *_, radius in request.avoid:
        at_least("a detour's radius", radius, 0)
    numbers = {int(row[7]) for row in struct.iter_unpack("8d", request.view.links)}
    require(all(link in numbers and len(line) for link, line in request.onward), "an answer crosses no link")


def _check_stages(stages: Sequence[Stage]) -> None:
    require(all(len(each.line) for each in stages), "a way beyond a link is empty")
