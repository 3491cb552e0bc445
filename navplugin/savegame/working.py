"""The working state: all that makes a restored world carry on exactly. Only the code that wrote it can read it."""

import hashlib
import math
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from navplugin._kernels import (
    NOTICE_TARGET_REACHED,
    GridView,
    dump_crowd,
    is_snapshot_edited,
    restore_snapshot,
    restore_table,
)
from navplugin.errors import MAX_MAGNITUDE, NavError, at_least, positive
from navplugin.grid.links import LINK_ROW
from navplugin.grid.live import Changes, GridNumbers, LiveGrid
from navplugin.layout.moving_floors import FloorContact, FloorMove
from navplugin.layout.parts import Door, Lift, Link, Module, Part
from navplugin.savegame.codec import Reader, Writer, classes_in, fields_of
from navplugin.savegame.columns import SHAPES, Columns, columns_of, decoded, dump_from, encoded
from navplugin.savegame.crowd_checks import check_crowd, check_snapshot
from navplugin.savegame.layouts import layout_with
from navplugin.search.queue import Request
from navplugin.sim.behaviours.behaviour import Behaviour
from navplugin.sim.events import DispatcherState
from navplugin.sim.layout_snapshot import LayoutSnapshot
from navplugin.sim.lifts.cabins import Cabin
from navplugin.sim.planners import PlannerState, SnapshotPlanner
from navplugin.sim.queues import Queue
from navplugin.sim.records import AgentRecord, Record
from navplugin.sim.registry import ROW_FIELDS, RegistryState
from navplugin.sim.router import RouterState
from navplugin.sim.simulation import Simulation
from navplugin.sim.soundness import MOST, require
from navplugin.sim.timed_doors import Closure


class State(NamedTuple):
    """What each system exports. Outside lockstep, what a worker has planned is not kept."""

    ticks: int
    share: float
    owed: float
    random: int
    floor_contacts: dict[Part, list[FloorContact]]
    grid: GridNumbers
    changes: Changes | None
    registry: RegistryState
    events: DispatcherState
    router: RouterState
    opened_layout: LayoutSnapshot | None
    behaviours: dict[AgentRecord, Behaviour]
    meshes_due: dict[float, float]
    riders: dict[Link, list[AgentRecord]]
    queues: dict[Link | Lift, Queue]
    cabins: list[Cabin]
    growing: dict[AgentRecord, tuple[float, int]]
    closures: dict[Door, Closure]
    doors_due: dict[Door, float]
    planner: PlannerState | None


EDITION = 2  # raise this when a saved field comes to mean something else. A field that comes or goes is noticed anyway
CLASSES = classes_in(State)
_DECLARED = (EDITION, SHAPES, sorted((name, *(fields_of(kind) or ())) for name, kind in CLASSES.items()))
SIGNATURE = hashlib.sha256(repr(_DECLARED).encode()).hexdigest()[:16]


def working_state(sim: Simulation) -> dict[str, Any]:
    """Return a simulation's working state."""
    router, opened, planner = sim.router.export(), sim.router.opened_layout, None
    document: dict[str, Any] = {"crowd": encoded(columns_of(dump_crowd(sim.table, None)))}
    if (
        sim.settings.lockstep
        and isinstance(sim.planner, SnapshotPlanner)
        and (planner := sim.planner.export()).has_plans
    ):
        document["planned"] = encoded(columns_of(dump_crowd(sim.table, sim.planner.snapshot)))
        document["is_edited_since"] = is_snapshot_edited(sim.planner.snapshot, sim.table)
    is_wanted = any(agent.opened_view for agent in sim.registry.agents())
    changes = sim.grid.changes()  # first, since a new lift's rides have yet to be numbered
    state = State(
        *(sim.clock.ticks, sim.clock.share, sim.owed, sim.random.state, dict(sim.store.floor_contacts)),
        *(sim.grid.numbers(), changes, sim.registry.export(), sim.events.export(), router),
        opened.listed(sim.store) if opened and is_wanted else None,
        *(sim.orders.behaviours, sim.context.meshes_due, sim.crossings.riders, sim.queues.by_link),
        *([*sim.cabins.by_lift.values()], sim.growth.pending),
        *sim.timed_doors.export(),
        planner,
    )
    return document | Writer(sim.layout, sim.grid).document(state)


def resume(sim: Simulation, document: Any) -> list[Record]:
    """Give a new simulation a working state, if that is sound. Return all who are in it, even if they were removed."""
    if not isinstance(document, dict):
        raise NavError("it is not a table")
    reader = Reader(document, CLASSES, sim.layout, sim.grid)
    state: State = reader.value(document.get("state"), State)
    require(
        0 <= state.ticks <= MOST and 0 <= state.share < 1 and 0 <= state.owed < math.inf, "its time is out of range"
    )
    require(not (sim.settings.lockstep and state.share), "its time is between ticks")
    sim.clock.ticks, sim.clock.share, sim.owed, sim.random.state = state[:4]
    sim.store.floor_contacts.update(state.floor_contacts)
    sim.cabins.restore(state.cabins, state.share)
    sim.grid.take_changes()
    _check_numbers(sim.grid, state.grid)
    sim.grid.restore(state.grid, state.changes)
    for each in reader.objects:
        _check_borrowed(sim, each)
    crowd = _checked_crowd(document.get("crowd"), state)
    rows = zip(*(crowd[f"crowd.rows.{each}"].tolist() for each in ROW_FIELDS), strict=True)
    everyone = [each for each in reader.objects if isinstance(each, Record)]
    sim.registry.restore(state.registry, [dict(zip(ROW_FIELDS, row, strict=True)) for row in rows], everyone)
    for kind, row, other in zip(*(crowd[f"crowd.notices.{each}"] for each in ("kind", "row", "other")), strict=True):
        require(isinstance(sim.registry.by_row.get(row), AgentRecord), "a notice is for no agent")
        require(kind != NOTICE_TARGET_REACHED or other in sim.registry.by_row, "a notice is of no target")
    sim.events.restore(state.events)
    sim.router.restore(state.router, sim.registry.agents())
    sim.orders.restore(state.behaviours)
    sim.context.restore(state.meshes_due)
    sim.crossings.restore(state.riders)
    sim.growth.pending = {agent: (sim.registry.checked_radius(r), since) for agent, (r, since) in state.growing.items()}
    sim.timed_doors.closures.update(state.closures)
    sim.timed_doors.due = state.doors_due
    sim.queues.by_link, planned = state.queues, None
    if state.planner and sim.settings.lockstep and isinstance(sim.planner, SnapshotPlanner):
        sim.planner.restore(state.planner)
        if state.planner.has_plans:
            check_snapshot(planned := _checked_crowd(document.get("planned"), state), crowd)
    restore_table(sim.table, dump_from(crowd), [sim.grid.view(each) for each in sim.registry.filters], state.share)
    if planned and isinstance(sim.planner, SnapshotPlanner):
        restore_snapshot(sim.planner.snapshot, dump_from(planned), sim.table, bool(document.get("is_edited_since")))
    _restore_opened_views(sim, state.opened_layout)
    return everyone


def _checked_crowd(given: Any, state: State) -> Columns:
    check_crowd(columns := decoded(given), len(state.registry.filters), len(state.grid.doors))
    return columns


def _check_numbers(grid: LiveGrid, numbers: GridNumbers) -> None:
    """Refuse numbers for doors and links, unless each has one of its own."""
    require(Counter(filter(None, numbers.doors)) == Counter(grid.doors.numbers.keys()), "a door has no number")
    require(numbers.links.keys() >= {*grid.links.values()}, "a link has no number")
    require(len({*numbers.links.values()}) == len(numbers.links), "two links have one number")
    require(all(0 < each <= numbers.last_link for each in numbers.links.values()), "a link's number is out of range")
    require(0 <= numbers.snapshot <= MOST and 0 <= numbers.last_link <= MOST, "the grid's counts are out of range")


def _check_borrowed(sim: Simulation, record: object) -> None:
    """Refuse an unsound record of a lower layer, which knows nothing of saved games."""
    match record:
        case Request():
            sim.registry.checked_radius(record.radius)
            positive("speed", record.speed)
            for *_, radius in record.avoid:
                at_least("a detour's radius", radius, 0)
            numbers = {int(row[7]) for row in LINK_ROW.iter_unpack(record.view.links)}
            require(all(link in numbers and len(line) for link, line in record.onward), "an answer crosses no link")
        case FloorMove():
            require(record.floors and record.headroom == sim.layout.headroom, "a move is of no floor")
            require(all(abs(value) <= 4 * MAX_MAGNITUDE for value in record.motion), "a move is out of range")
            require(np.isfinite(record.joins), "a move is out of range")
        case Changes():
            swept = [box for boxes in record.floor_moves.values() for box in boxes]
            require(np.isfinite([*record.everywhere, *record.opened, *swept]), "an edit is out of range")


def _without_modules(parts: Iterable[Part]) -> list[Part]:
    return [part for part in parts if not isinstance(part, Module)]


def _restore_opened_views(sim: Simulation, opened: LayoutSnapshot | None) -> None:
    """Make again the views that searches have yet to start on."""
    waiting = [agent for agent in sim.registry.agents() if agent.opened_view]
    require(opened or not waiting, "a search is for a layout that is missing")
    if opened:
        sim.router.opened_layout, grid = opened, _grid_as_it_was(sim, opened)
        sim.store.watchers.add(opened)
        for agent in waiting:
            assert agent.opened_view
            view, number = grid.view(agent.query_filter), agent.opened_view.number
            agent.opened_view = GridView(view.snapshot, number, view.doors, view.door_states, view.links)


def _grid_as_it_was(sim: Simulation, opened: LayoutSnapshot) -> LiveGrid:
    parts = opened.parts or []
    if not opened.formers and parts == _without_modules(sim.store.parts.values()):
        return sim.grid
    formers = [opened.formers.get(part, part) for part in parts]
    require(len({part.name for part in formers}) == len(formers), "a former layout has a name twice")
    require(formers == _without_modules(formers), "a former layout has a module")
    layout = layout_with(formers, sim.layout)
    grid, numbers = LiveGrid(layout), sim.grid.numbers().links
    grid.changes()  # which finds the rides of its lifts
    rides = {name: numbers[ride] for name, ride in sim.grid.lifts.named_rides().items()}
    present = {
        numbers[part]: link
        for part, former in zip(parts, formers, strict=True)
        if isinstance(link := layout[former.name], Link) and isinstance(part, Link) and part in numbers
    }
    present |= {rides[name]: ride for name, ride in grid.lifts.named_rides().items() if name in rides}
    grid.link_table.present = present
    return grid
