"""What a saved game holds of each Python class, and what it leaves out.

A dataclass or a named tuple is saved whole, by its annotations. A test fails if an object in a world has an attribute
that is in neither table, so whoever adds one must decide.
"""

import weakref
from typing import Any, get_args, get_type_hints

from navplugin.errors import Xyz
from navplugin.grid.live import Changes, LiveGrid, QueryFilter
from navplugin.layout.motion import Motion
from navplugin.layout.moving_floors import FloorContact, FloorMove
from navplugin.layout.outlines import Bounds
from navplugin.layout.parts import Door, Link, Part, Room
from navplugin.layout.store import PartStore
from navplugin.search.queue import Request, SearchQueue
from navplugin.world.agents import Agent
from navplugin.world.crossings import Crossing, Crossings
from navplugin.world.dice import Dice
from navplugin.world.duties.roster import Roster
from navplugin.world.duties.state import Anchor, Duty, Pause
from navplugin.world.events import Dispatcher, Event, Pending
from navplugin.world.handles import Body, _Handle
from navplugin.world.hindsight import Hindsight
from navplugin.world.journeys import Stage
from navplugin.world.lockstep import Lockstep
from navplugin.world.orders import Order, OrderKind, Outcome
from navplugin.world.places import Goal
from navplugin.world.pursuits import Pursuit
from navplugin.world.queues import LinkQueues, Queue
from navplugin.world.rooms import RoomWatch
from navplugin.world.routing import Router
from navplugin.world.thinking import ThinkerAhead, _Phase
from navplugin.world.timetable import Booking, Timetable
from navplugin.world.travellers import Traveller
from navplugin.world.world import World


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# The new world has its own of these: wiring, callbacks, caches, and what is made from the layout.
UNSAVED: dict[type, tuple[str, ...]] = {
    World: _names(
        "_layout _settings _thread _is_closed _is_stepping _grid _events _table _searches _queries _finder"
        " _last_checked _router _run_searches _thinker _meter _worker_meter _lockstep _removals _by_id _queues _rooms"
        " _roster _noise_meshes _noise_views _main_floor _in_layout"
    ),
    PartStore: _names(
        "parts modules watchers pinned thread cell_size headroom origin file"
        " _index _floors _cells _extent _ages _clock _undo"
    ),
    LiveGrid: _names(
        "doors links _store _scale _floors _door_heights _shifted _walls _chunks _repriced _edited _restructured"
        " _changes _views _snapshots _door_lines _plain _door_states _link_rows _fitting_count"
        " _is_inhabited _builds _laid _unlaid _uneven_count"
    ),
    SearchQueue: _names(
        "answered watch _size_step _refine _lock _waiting _asked _found _meshes _latest _latest_radius _assessors"
    ),
    Router: _names("table queue grid report delay seconds_per_tick watch hindsight"),
    Request: _names("mesh question"),
    Dispatcher: _names("_callbacks _due _latest _restored _is_prompt"),
    LinkQueues: _names("_world _controls crossings"),
    Crossings: _names("_world _controls"),
    Roster: _names("_world"),
    RoomWatch: _names("_world _rooms _controls _packed"),
    ThinkerAhead: _names("_table wake _shadow _lock _report _is_lockstep"),
    Lockstep: _names("_world read_nodes"),
    **dict.fromkeys((Agent, Body), _names("_node_options")),  # the lasting state has these
}


def _annotated(kind: type, **narrower: Any) -> dict[str, Any]:
    hints = get_type_hints(kind, localns={"Agent": Agent, "_Handle": _Handle}) | narrower
    return {name: hint for name, hint in hints.items() if name not in UNSAVED.get(kind, ())}


_HANDLE = {"_world": World, "_radius": float, "_row": int, "_id": int, "_chasers": dict[Agent, None]}
_HANDLE |= {"_stands_for": _Handle, "_watchers": dict[Agent, None]}
_WHOLE = (
    QueryFilter,
    Booking,
    Bounds,
    Changes,
    Goal,
    Hindsight,
    Motion,
    FloorContact,
    Pending,
    Queue,
    Request,
    FloorMove,
    Router,
)

FIELDS: dict[type, dict[str, Any]] = {
    **{kind: _annotated(kind) for kind in (*_WHOLE, Stage, Timetable, Traveller)},
    **{kind: _annotated(kind) for kind in (Anchor, Dice, Pause, Pursuit, *get_args(Duty))},
    Event: _annotated(Event, other=_Handle | Part | Crossing | int | None),
    World: {
        "_handles": dict[int, _Handle],
        "_vacant_rows": list[int],
        "_last_id": int,
        "_teams": dict[str, int],
        "_filters": dict[QueryFilter, int],
        "_most_filters": int,
        "_ticks": int,
        "_share": float,
        "_dice": Dice,
    },
    Body: _HANDLE,
    Agent: {
        **_HANDLE,
        "_traveller": Traveller,
        "_team": str,
        "_priority": float,
        "_acceleration": float,
        "_turn_rate": float,
        "_order": Order | None,
        "_target": _Handle | None,
        "_pursuit": Pursuit | None,
        "_contact": FloorContact,
        "_goal_contact": FloorContact,
        "_crossing": Crossing | None,
        "_last_room": Room | None,
    },
    Order: {"_kind": OrderKind, "_outcome": Outcome | None, "_blocker": _Handle | None},
    Crossing: {
        "moves_node": bool,
        "_world": World,
        "_agent": Agent,
        "_stage": Stage,
        "_start": Xyz,
        "_end": Xyz,
        "_ticks": int,
        "_ticks_left": int,
        "_is_gliding": bool,
        "_is_over": bool,
        "_waited": float,
        "_entry": Body | None,
        "_landing": Body | None,
    },
    PartStore: {"floor_contacts": weakref.WeakKeyDictionary[Part, list[FloorContact]]},
    LiveGrid: {"number": int, "_link_numbers": weakref.WeakKeyDictionary[Link, int], "_last_link": int},
    SearchQueue: {"searches": int},
    Dispatcher: {"_is_overdue": bool},
    LinkQueues: {"_queues": dict[Link, Queue]},
    Crossings: {"by_link": dict[Link, Crossing]},
    Roster: {"duties": dict[Agent, Duty], "pauses": dict[Agent, Pause], "gazes": dict[Agent, _Handle | Anchor]},
    RoomWatch: {},
    ThinkerAhead: {
        "_phase": _Phase,
        "_is_wanted": bool,
        "_is_outdated": bool,
        "_ride_ticks": int,
        "_error": Exception | None,
    },
    Lockstep: {"owed": float},
}

# What is saved by another way than as a field: the doors by number, unfelt edits, a hindsight, and pending events.
Extra = tuple[list[Door | None], Changes | None, Hindsight | None, list[Pending | Exception]]


def roots_of(world: World) -> list[Any]:
    """Return the objects that every world has one of. Outside lockstep, what a worker has thought is not kept."""
    roots = [world, world._layout._store, world._grid, world._searches, world._router, world._events, world._rooms]
    roots += [world._queues, world._queues.crossings, world._roster]
    return [*roots, world._thinker, world._lockstep] if world._lockstep else roots


def declared_class(kind: type) -> type | None:
    """Return the class that an object is saved as. An agent with a node is saved as any other agent."""
    return next((each for each in kind.__mro__ if each in FIELDS), None)
