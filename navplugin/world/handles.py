"""What a game holds of an agent or a body, and how the things that it passes in become points and records."""

import threading
from collections.abc import Callable
from numbers import Integral
from typing import Any, NoReturn

from navplugin._kernels import landing, nearest_height
from navplugin.errors import NavError, PointLike, Xyz, check_thread, point, shown
from navplugin.sim.places import Goal, PlaceLike, goal_of, point_of
from navplugin.sim.records import AgentRecord, Record
from navplugin.sim.simulation import Simulation


class Uncopyable:
    """What belongs to a running world."""

    def __deepcopy__(self, memo: dict[int, object]) -> NoReturn:
        """Refuse, since callbacks and nodes cannot be copied."""
        raise NavError("a world, or an agent in one, cannot be copied; save it into an io.BytesIO, and load that")


class Handle(Uncopyable):
    """What agents and bodies have in common."""

    def __init__(self, record: Record, resolver: "Resolver") -> None:
        self._record, self._resolver, self._sim = record, resolver, resolver.sim

    @property
    def id(self) -> int:
        """A number that no other in its world ever has. It is the same in a saved game, and `world[id]` finds it."""
        return self._record.id

    @property
    def radius(self) -> float:
        """The radius of its disc."""
        return self._record.radius

    def remove(self) -> None:
        """Take it out of the world. Its order ends CANCELLED, and chases after it LOST. Doing so again does nothing."""
        if self._record.row >= 0:
            self._sim.population.remove(self._resolver.live(self._record))

    def _row(self) -> int:
        return self._resolver.live(self._record).row


class Resolver:
    """Checks what a game passes to a world. An engine has a subclass, for which its nodes do as places and targets.

    Args:
        sim: The world's simulation.
        agent_class: Makes the handle of an agent.
        body_class: The same for a body.
    """

    def __init__(self, sim: Simulation, agent_class: Callable[..., Any], body_class: Callable[..., Any]) -> None:
        self.sim, self.thread = sim, threading.get_ident()
        self._agent_class, self._body_class = agent_class, body_class

    def in_layout(self, given: Any) -> Any:
        """Return a place in the layout's coordinates."""
        return given

    def as_target(self, given: Any) -> Any:
        """Return the agent or body that something stands for, if there is or can be one; else the thing itself."""
        return given

    def stands_for(self, given: Any, record: Record) -> bool:
        """Say whether something stands for an agent or a body."""
        return given is record.handle

    def read_nodes(self) -> None:
        """Take in where the game has moved the things that rows and parts follow."""

    def place_nodes(self) -> None:
        """Move the things that follow rows."""

    def adopt(self, record: Record) -> Any:
        """Make the handle of a record, and return it."""
        record.handle = (self._agent_class if isinstance(record, AgentRecord) else self._body_class)(record, self)
        return record.handle

    def check_usable(self) -> None:
        """Refuse a call from another thread, or to a world that is closed."""
        check_thread("a world", self.thread)
        if self.sim.is_closed:
            raise NavError("this world's plugin has been destroyed")

    def catch_up(self) -> None:
        """Have the agents take in the layout's edits."""
        self.check_usable()
        self.sim.edits.catch_up()

    def live(self, record: Record) -> Record:
        """Return a record, if it may be used."""
        self.check_usable()
        if record.row < 0:
            what = "agent" if isinstance(record, AgentRecord) else "body"
            raise NavError(f"this {what} has been removed from its world")
        return record

    def handle_with(self, number: int) -> Any:
        """Return the agent or body that has an id."""
        self.check_usable()
        record = self.sim.registry.by_id.get(number) if isinstance(number, Integral) else None
        if record is None or record.holds_place_of:
            raise NavError(f"no agent or body of this world has the id {shown(number)}")
        return record.handle

    def record_of(self, given: Any) -> Record | None:
        """Return the record of an agent or a body of this world, or None for anything else."""
        return self.live(given._record) if isinstance(given, Handle) and given._resolver is self else None

    def agent_record_of(self, given: Any, complaint: str) -> AgentRecord:
        """Return the record of an agent of this world."""
        if not isinstance(record := self.record_of(given), AgentRecord):
            raise NavError(f"{complaint}, not {shown(given)}")
        return record

    def target_for(self, agent: AgentRecord, given: Any) -> Record:
        """Return someone for an agent to go after, or to face."""
        self.live(agent)
        record = self.record_of(target := self.as_target(given))
        if record is None or record is agent:
            raise NavError(f"the target must be another agent or a body of the same world, not {shown(target)}")
        return record

    def position_of(self, handle: Handle) -> Xyz:
        """Return where an agent or a body of this world is."""
        if (record := self.record_of(handle)) is None:
            raise NavError(f"{handle!r} belongs to another world")
        return self.sim.registry.position(record)

    def where(self, what: str, given: Any, radius: float, z: float = 0.0) -> Xyz:
        """Return where a place, an agent or a body is. Without a z, a point is on the floor nearest `z`."""
        if isinstance(given, Handle):
            return self.position_of(given)
        self.check_usable()
        return point_of(what, self.in_layout(given), self.sim.layout, self.sim.grid.view(), radius, z)

    def height_of(self, agent: AgentRecord) -> float:
        """Return the height of an agent's deck, or of the one that its link leads to."""
        return (agent.transit.end if agent.transit else self.sim.registry.position(agent))[2]

    def goal_for(self, agent: AgentRecord, place: PlaceLike, height: float | None = None) -> Goal:
        """Return a place as a goal. Without a z, it is on the deck nearest a height, or else the agent's."""
        self.live(agent)
        self.catch_up()
        height = self.height_of(agent) if height is None else height
        return goal_of(
            self.in_layout(place), self.sim.layout, self.sim.grid.view(agent.query_filter), agent.radius, height
        )

    def agent_position(self, position: PlaceLike, agent: AgentRecord) -> Xyz:
        """Return the point of the floor at which an agent lands."""
        self.catch_up()
        view = self.sim.grid.view(agent.query_filter)
        given = point_of("the position", self.in_layout(position), self.sim.layout, view, agent.radius)
        if (grounded := landing(view, given, agent.radius)) is None:
            raise NavError(f"an agent cannot be placed at {given}: that is off the layout's floor")
        return grounded

    def body_position(self, position: PointLike, radius: float) -> Xyz:
        """Return where a body is put, which may be anywhere."""
        given = point("the position", position := self.in_layout(position))
        self.catch_up()
        return given if len(position) == 3 else (*given[:2], nearest_height(self.sim.grid.view(), given, radius))
