"""The working state: all that makes a restored world carry on exactly. Only the code that wrote it can read it."""

import hashlib
import heapq
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from navplugin._kernels import GridView, dump_crowd, is_snapshot_edited, restore_snapshot, restore_table
from navplugin.errors import NavError
from navplugin.grid.live import LiveGrid
from navplugin.layout.layout import Layout
from navplugin.layout.parts import Link, Module, Part
from navplugin.world.hindsight import Hindsight
from navplugin.world.saving.columns import SHAPES, columns_of, decoded, dump_from, encoded
from navplugin.world.saving.consistency import check_numbering, check_world
from navplugin.world.saving.crowd_checks import check_crowd, check_snapshot, require
from navplugin.world.saving.fields import FIELDS, Extra, roots_of
from navplugin.world.saving.layouts import layout_with
from navplugin.world.saving.objects import Reader, Writer
from navplugin.world.settings import Settings
from navplugin.world.thinking import ThinkerAhead, _Phase
from navplugin.world.world import World

EDITION = 1  # raise this when a saved field comes to mean something else. A field that comes or goes is noticed anyway
_DECLARED = (EDITION, SHAPES, [(kind.__name__, *fields) for kind, fields in FIELDS.items()])
SIGNATURE = hashlib.sha256(repr(_DECLARED).encode()).hexdigest()[:16]


def working_state(world: World) -> dict[str, Any]:
    """Return a world's working state.

    Searches and planning under way are finished first, so that only their results need be kept. The world still takes
    those when it would have.
    """
    table, grid, hindsight = world._table, world._grid, world._router.hindsight
    world._searches.finish_all()
    state: dict[str, Any] = {"crowd": encoded(columns_of(dump_crowd(table, None)))}
    if world._lockstep and isinstance(thinker := world._thinker, ThinkerAhead):
        thinker.work()
        if _has_thought(thinker):
            state["thought"] = encoded(columns_of(dump_crowd(table, thinker._snapshot)))
            state["is_edited_since"] = is_snapshot_edited(thinker._snapshot, table)
    if hindsight and any(agent._traveller.opened_view for agent in world.agents):
        hindsight = replace(hindsight, parts=_without_modules(hindsight.parts))
    else:
        hindsight = None
    extra: Extra = (grid.doors.things, grid.changes(), hindsight, world._events.pending())
    return state | Writer(roots_of(world), world._layout).document(extra)


def resumed(layout: Layout, settings: Settings, state: Any) -> World:
    """Return the world that a working state is of, if that is sound."""
    if not isinstance(state, dict):
        raise NavError("it is not a table")
    world = World(layout, settings)
    grid, router, timetable = world._grid, world._router, world._router.timetable
    reader = Reader(state, roots_of(world), layout, grid)
    doors, changes, router.hindsight, world._events._restored = reader.value(state.get("extra"), Extra)
    check_numbering(grid, doors)
    grid.renumber(doors)
    grid._changes = changes
    crowd = decoded(state.get("crowd"))
    check_crowd(crowd, len(world._filters), len(doors))
    check_world(world, reader.objects, crowd)
    if isinstance(thinker := world._thinker, ThinkerAhead) and _has_thought(thinker):
        thought = decoded(state.get("thought"))
        check_crowd(thought, len(world._filters), len(doors))
        check_snapshot(thought, crowd)
    else:
        thought = None
    views = [grid.view(each) for each in world._filters]
    restore_table(world._table, dump_from(crowd), views, world._share)
    if thought and isinstance(thinker, ThinkerAhead):
        restore_snapshot(thinker._snapshot, dump_from(thought), world._table, bool(state.get("is_edited_since")))
    world._by_id = {handle._id: handle for handle in world._handles.values()}
    heapq.heapify(world._vacant_rows)
    router.timetable = router.timetable or timetable
    _restore_searches(world)
    return world


def _without_modules(parts: Iterable[Part]) -> list[Part]:
    return [part for part in parts if not isinstance(part, Module)]


def _has_thought(thinker: ThinkerAhead) -> bool:
    return thinker._phase is _Phase.THOUGHT and not thinker._is_outdated and not thinker._error


def _restore_searches(world: World) -> None:
    """Take over the answers that a worker had given, and make again the views that searches have yet to start on."""
    router = world._router
    assert router.timetable
    booked = {*router._answered, *(each.request for each in router.timetable.bookings)}
    router._answered += [request for request in router._asked if request not in booked]
    waiting = [agent._traveller for agent in world.agents if agent._traveller.opened_view]
    require(router.hindsight or not waiting, "a search is for a layout that is missing")
    if router.hindsight:
        world._layout._store.watchers.add(router.hindsight)
        grid = _grid_as_it_was(world, router.hindsight)
        for traveller in waiting:
            assert traveller.opened_view
            view, number = grid.view(traveller.query_filter), traveller.opened_view.number
            traveller.opened_view = GridView(view.snapshot, number, view.doors, view.door_states, view.links)


def _grid_as_it_was(world: World, hindsight: Hindsight) -> LiveGrid:
    if not hindsight.formers and hindsight.parts == _without_modules(world._layout._store.parts.values()):
        return world._grid
    formers = [hindsight.formers.get(part, part) for part in hindsight.parts]
    require(len({part.name for part in formers}) == len(formers), "a former layout has a name twice")
    require(formers == _without_modules(formers), "a former layout has a module")
    layout = layout_with(formers, world._layout)
    grid, numbers = LiveGrid(layout), world._grid._link_numbers
    grid.links = {
        numbers[part]: link
        for part, former in zip(hindsight.parts, formers, strict=True)
        if isinstance(link := layout[former.name], Link) and isinstance(part, Link) and part in numbers
    }
    return grid
