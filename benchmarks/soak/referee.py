"""Steps a world, and judges each step by the promises in docs/agents.md. It uses the public API only."""

import math
import weakref
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from benchmarks.soak.barred import barred_to, barring_parts
from benchmarks.soak.shafts import is_in_empty_shaft, judge_rider, lifts_of
from benchmarks.soak.walls import Floats, Shape, Walls, shapes_of
from navplugin import Agent, Event, EventKind, Order, Outcome, World

LONGEST_STEP = 0.25  # seconds that one step simulates
TICK = 1 / 30
SLACK = 0.01  # how far a disc may reach into a wall or another disc
NODE_SLACK = 1e-3  # nodes have single precision
HOME = 0.15  # how near its goal an agent counts as there
TAKEN = 2.0  # another disc this near a goal may be why an agent settles beside it
HUNG = 900.0  # seconds after which an order that has to end counts as hung
ENDINGS = {EventKind[each.name]: each for each in Outcome if each is not Outcome.CANCELLED}


@dataclass
class Errand:
    """An order that is being watched."""

    agent: Agent
    given: float  # the world's time
    must_end: bool
    goal: Floats | None  # while it is known, and nothing has given cause to stop short of it
    events: int = 0


@dataclass
class Scene:
    """The agents at one moment."""

    agents: list[Agent]
    at: Floats
    is_afoot: Any  # for each, whether it is off the links
    walls: Walls
    radii: Floats


class Referee:
    """Judges a world's steps. What the game puts in a wall, or in another disc, is excused until it is clear.

    Args:
        world: The world.
        advance: Steps it by some seconds, of which it takes no more than `LONGEST_STEP`.
        known: The outlines of any floors that do not show their own.
    """

    def __init__(
        self, world: World, advance: Callable[[float], object], known: Mapping[str, Shape] | None = None
    ) -> None:
        self.world, self._advance, self._known = world, advance, known or {}
        self.outcomes: Counter[str] = Counter()
        self.longest_order = 0.0  # seconds, of those that have to end
        self.exact_arrivals = 0  # those that were held against their goals
        self.errands: dict[Order, Errand] = {}
        self._walls = Walls(world.layout, shapes_of(world.layout, self._known))
        self._settled = self._walls  # as of the last step
        self._pushed_until: dict[Agent, float] = {}
        self._rebuilt: weakref.WeakSet[Agent] = weakref.WeakSet()
        self._exempt: set[Agent] = set()
        self._faults: list[str] = []
        self._stirred: set[Any] = set()  # the lifts that have left or arrived in this step
        for kind in (EventKind.LIFT_LEFT, EventKind.LIFT_ARRIVED):
            world.on(kind, lambda event: self._stirred.add(event.other))
        self._shut: set[str] = set()  # the doors that have been shut all through this step
        world.on(EventKind.DOOR_OPENED, lambda event: self._shut.discard(event.other.name))
        if world.settings.lockstep:  # where callbacks run between the ticks of a step
            world.on_tick(lambda _: self._shut.intersection_update(self._shut_doors(self.walls)))
        for kind in ENDINGS:
            world.on(kind, self._note_ending)
        for kind in (EventKind.LINK_ENTERED, EventKind.LINK_LEFT):
            world.on(kind, lambda event: self._exempt.add(event.agent))

    @property
    def walls(self) -> Walls:
        """The layout's walls as they are now."""
        shapes = shapes_of(self.world.layout, self._known)
        if shapes != self._walls.shapes:
            self._walls = Walls(self.world.layout, shapes)
        return self._walls

    def watch(self, agent: Agent, order: Order, *, must_end: bool = False, goal: Any = None) -> None:
        """Follow an order. Given a goal of x, y and z that stays free, its agent has to be there on arrival."""
        errand = self.errands[order] = Errand(agent, self.world.time, must_end, None)
        room = None if goal is None else self.world.layout.room_at(goal)
        if room and room.z == goal[2] and self._settled.surely_fit(np.array([goal], float), [agent.radius])[0]:
            errand.goal = np.array(goal, float)

    def note_push(self, agent: Agent, seconds: float) -> None:
        """Lift an agent's speed limit while it is knocked back, which may be off a goal that it has just reached."""
        if agent.order in self.errands:
            self.errands[agent.order].goal = None
        self._pushed_until[agent] = max(self._pushed_until.get(agent, 0), self.world.time + seconds + 0.1)

    def note_rebuild(self, agent: Agent) -> None:
        """Stop holding an agent to a goal at which it may no longer fit."""
        self._rebuilt.add(agent)
        if agent.order in self.errands:
            self.errands[agent.order].goal = None

    def step(self, dt: float, time_scale: float = 1) -> list[str]:
        """Step the world, and return the promises that it broke."""
        self._exempt.clear()
        self._stirred.clear()
        self._pushed_until = {agent: end for agent, end in self._pushed_until.items() if end >= self.world.time}
        before, start, is_lockstep = self._look(self.world.agents), self.world.time, self.world.settings.lockstep
        self._shut = self._shut_doors(before.walls)
        self._advance(dt)
        after, seconds = self._look(self.world.agents), self.world.time - start
        if abs(seconds - min(dt, LONGEST_STEP) * time_scale) > 1e-6 + TICK * is_lockstep:
            self._faults.append(f"a step of {dt} s simulated {seconds} s")
        if is_lockstep and not seconds:  # there, edits and events wait for a tick
            return []
        moved = before.walls.moved_since(self._settled) + after.walls.moved_since(before.walls)
        self._faults += self._judge_moves(before, after, moved, seconds)
        if not is_lockstep:  # where nodes are drawn between ticks, and positions are not
            self._faults += self._judge_nodes(after)
        self._forget_goals(after, moved)
        self._faults += self._judge_orders(after, seconds)
        self._settled, faults, self._faults = after.walls, self._faults, []
        return [f"at {self.world.time:.3f} s, {fault}" for fault in faults]

    @staticmethod
    def _shut_doors(walls: Walls) -> set[str]:
        return {name for name, each in walls.shapes.items() if each.kind == "shut door"}

    def _look(self, agents: list[Agent]) -> Scene:
        at = np.array([agent.position for agent in agents]).reshape(-1, 3)
        is_afoot = np.array([not agent.crossing for agent in agents], bool)
        return Scene(agents, at, is_afoot, self.walls, np.array([agent.radius for agent in agents]))

    def _judge_moves(self, before: Scene, after: Scene, moved: list[Any], seconds: float) -> Iterator[str]:
        rows = {agent: row for row, agent in enumerate(before.agents)}
        agents, end = after.agents, after.at
        earlier = np.array([rows.get(agent, -1) for agent in agents], int)
        if not len(before.agents) or not len(agents):
            return
        # One that gets the room to grow within a step may be caught by a wall, as by an edit.
        start, radii = before.at[earlier], np.minimum(before.radii[earlier], after.radii)
        jumped = (earlier < 0) | np.array([agent in self._exempt for agent in agents])
        jumped |= ~before.is_afoot[earlier] | ~after.is_afoot
        for floor in moved:
            for at in (start, end):
                jumped |= shapely.distance(floor, shapely.points(at[:, :2])) < radii + self.world.layout.cell_size
        walked = np.hypot(*(end - start)[:, :2].T)
        if not np.isfinite(end).all():
            yield "a position is not finite"
        judged = np.flatnonzero(~jumped & (walked > 0) & [not agent.moved_by_game for agent in agents])
        reach = np.array([math.inf if agent in self._pushed_until else agent.speed * seconds for agent in agents])

        def who(row: Any) -> str:
            return f"agent {agents[row].id} of radius {radii[row]}, from {start[row]} to {end[row]},"

        for row in judged[walked[judged] > reach[judged] * 1.001 + 1e-9]:
            yield f"{who(row)} walked {walked[row]:.4f} where its speed allows {reach[row]:.4f}"

        # A door that an agent opens, or an edit by a callback, changes the walls within the step: all must agree.
        # Neither end of the step shows a door that has opened and been shut again.
        flapped = (self._shut_doors(before.walls) - self._shut) & self._shut_doors(after.walls)
        rows_in, all_walls = judged, dict.fromkeys([before.walls, before.walls.with_open(flapped), after.walls])
        for walls in all_walls:
            rows_in = rows_in[walls.clearances(end[rows_in]) < radii[rows_in] - SLACK]
            was = np.minimum(walls.clearances(start[rows_in]), walls.clearances(start[rows_in], end[rows_in, 2]))
            # One that has grown into a wall, however slightly, may walk out as its old size allows.
            slack = np.array([1e-6 if agents[row] in self._rebuilt else SLACK / 2 for row in rows_in])
            rows_in = rows_in[was >= radii[rows_in] - slack]
        for row in rows_in:
            standing = [each for each in lifts_of(self.world.layout) if not (each.is_moving or each in self._stirred)]
            real = before.walls.with_cabins_of(standing)
            # Else it is walking back on to what is left of its floor, or out of a wall beside an empty shaft.
            if real.has_floor(start[row]) and real.clearances(start[row : row + 1])[0] >= radii[row] - SLACK / 2:
                yield f"{who(row)} entered a wall"
        for row in judged[walked[judged] > 2 * (radii[judged] - SLACK)]:
            decks = [walls.deck_at(at[row, 2]) for walls in all_walls for at in (start, end)]
            was_clear = decks[0].clearances(start[row : row + 1])[0] >= radii[row] - SLACK
            if was_clear and all(deck.is_cut_through(start[row], end[row], reach[row]) for deck in decks):
                yield f"{who(row)} went through a wall"

        lifts, margin = lifts_of(self.world.layout), 2 * self.world.layout.cell_size
        for row in np.flatnonzero(~after.is_afoot):
            yield from judge_rider(agents[row], lifts)
        for row in judged if lifts and not self._stirred and before.walls is after.walls is self._settled else ():
            has_entered = is_in_empty_shaft(lifts, end[row], margin) and not is_in_empty_shaft(
                lifts, start[row], margin
            )
            if has_entered and before.walls.clearances(start[row : row + 1])[0] >= radii[row] - SLACK:
                yield f"{who(row)} entered an empty shaft"

        parts = barring_parts(self.world.layout)
        for row in judged[start[judged, 2] == end[judged, 2]] if parts else ():
            may_be_caught = agents[row].height > self.world.layout.headroom  # under the deck above
            if not may_be_caught and (barred := barred_to(agents[row], parts, end[row, 2])):
                was, now = (shapely.distance(barred, shapely.Point(at[row, :2])).min() for at in (start, end))
                if (
                    now < radii[row] - SLACK
                    and was >= radii[row] - SLACK / 2
                    and self._was_clear(before, start[row], radii[row])
                ):
                    yield f"{who(row)} entered floor that is barred to it"

        # What the game moves, and what jumps, has been where it now is throughout the step.
        bodies = self.world.bodies
        others = np.array([*end, *(body.position for body in bodies)])
        others_were, sizes = others.copy(), np.array([*after.radii, *(body.radius for body in bodies)])
        others_were[judged] = start[judged]
        is_solid = np.array([*~jumped, *(sizes[len(agents) :] > 0)], bool)
        index, other = np.nonzero((np.abs(end[judged, 0, None] - others[:, 0]) < 2 * sizes.max()) & is_solid)
        mover, touch = judged[index], after.radii[judged[index]] + sizes[other]
        meets = self._overlaps(end[mover] - others[other], touch - SLACK)
        for pair in np.flatnonzero(meets & ~self._overlaps(start[mover] - others_were[other], touch - SLACK / 2)):
            yield f"{who(mover[pair])} moved into the disc of radius {sizes[other[pair]]} at {others[other[pair]]}"

    @staticmethod
    def _was_clear(scene: Scene, at: Floats, radius: float) -> bool:
        """Say whether a disc is clear of all that could have caught it, out of which it might walk any way."""
        return bool(scene.walls.surely_fit(at[None], [radius - scene.walls.layout.cell_size - SLACK])[0])

    def _overlaps(self, offsets: Floats, touch: Floats) -> Any:
        x, y, z = offsets.T
        return (np.hypot(x, y) < touch) & (np.abs(z) < self.world.layout.headroom - SLACK)

    def _judge_nodes(self, scene: Scene) -> Iterator[str]:
        for agent, at, is_afoot in zip(scene.agents, scene.at.tolist(), scene.is_afoot, strict=True):
            node = getattr(agent, "node", None)
            if node and is_afoot and math.dist(node.get_pos(), at) > NODE_SLACK and not agent.moved_by_game:
                yield f"agent {agent.id} is at {at}, and its node at {node.get_pos()}"

    def _forget_goals(self, scene: Scene, moved: list[Any]) -> None:
        """Stop holding agents to goals that another disc or a wall has come near, or that have moved with a floor."""
        errands = [each for each in self.errands.values() if each.goal is not None]
        if errands and scene.agents:
            goals, rows = np.array([each.goal for each in errands]), {each: n for n, each in enumerate(scene.agents)}
            discs = np.array([*scene.at, *(body.position for body in self.world.bodies)])
            is_near = np.hypot(*(goals[:, None, axis] - discs[:, axis] for axis in range(2))) < TAKEN
            is_near[np.arange(len(errands)), [rows.get(each.agent, 0) for each in errands]] = False
            is_taken = is_near.any(axis=1)
            if scene.walls is not self._settled:
                is_taken |= ~scene.walls.surely_fit(goals, [each.agent.radius for each in errands])
            parts = barring_parts(self.world.layout)
            for number, each in enumerate(errands if parts else ()):
                barred, goal = barred_to(each.agent, parts, goals[number, 2]), shapely.Point(goals[number, :2])
                is_taken[number] |= shapely.dwithin(barred, goal, TAKEN).any()
            for floor in moved:
                is_taken |= shapely.intersects_xy(floor, goals[:, 0], goals[:, 1])
            for index in np.flatnonzero(is_taken):
                errands[index].goal = None

    def _judge_orders(self, scene: Scene, seconds: float) -> Iterator[str]:
        for order, errand in list(self.errands.items()):
            age, agent = self.world.time - errand.given, errand.agent
            if order.outcome:
                del self.errands[order]
                self.outcomes[order.outcome.value] += 1
                self.longest_order = max(self.longest_order, age * errand.must_end)
                if errand.events != (order.outcome is not Outcome.CANCELLED):
                    yield f"{errand.events} events told that agent {agent.id}'s order ended {order.outcome.name}"
                if order.outcome is Outcome.ARRIVED and errand.goal is not None and agent in scene.agents:
                    yield from self._judge_arrival(agent, errand.goal, seconds)
            elif agent.order is not order:
                del self.errands[order]
                yield f"agent {agent.id} has dropped an order that has no outcome"
            elif agent.is_paused:
                errand.given = self.world.time
            elif errand.must_end and age > HUNG:
                del self.errands[order]
                yield f"agent {agent.id}'s order has hung, at {agent.position}, while it is {agent.activity.name}"

    def _judge_arrival(self, agent: Agent, goal: Floats, seconds: float) -> Iterator[str]:
        """One that arrives early in a long step is idle for the rest of it, and may begin to make way."""
        self.exact_arrivals += 1
        if (short := math.dist(agent.position, goal)) > HOME + agent.speed * max(seconds - TICK, 0):
            ends = [each.route.points[-1] for each in self.world.agents if each is not agent and each.order]
            if all(math.dist(end, goal) > TAKEN for end in ends):  # or it has left the spot to one who is on the way
                yield f"agent {agent.id} arrived at {agent.position}, {short:.2f} from its goal {goal}, which was free"

    def _note_ending(self, event: Event) -> None:
        if event.order is None or event.order.outcome is not ENDINGS[event.kind]:
            self._faults.append(f"{event.kind.name} was sent for {event.order}")
        elif errand := self.errands.get(event.order):
            errand.events += 1
