"""Keeps a world's standing orders, pauses and gazes, and gives each duty its turn."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from navplugin._kernels import NOBODY, PursuitControls, discs_near
from navplugin.layout.moving_floors import FloorMove
from navplugin.world.duties import fleeing, rounds
from navplugin.world.duties.legs import LOOK_WORK, TICK_WORK, Shift, anchor_of, goal_at, stand, walk
from navplugin.world.duties.state import Anchor, Approach, Duty, Flee, Patrol, Pause, Wander, anchors_of
from navplugin.world.orders import Outcome
from navplugin.world.pursuits import run_after

if TYPE_CHECKING:
    from navplugin.world.agents import Agent
    from navplugin.world.handles import _Handle
    from navplugin.world.world import World

# For each kind: what it does when it is due, and when a leg ends. That says whether the order goes on.
STEPS: dict[type, tuple[Callable[[Shift, "Agent", Any], None], Callable[["Agent", Any, Outcome], bool]]] = {
    Patrol: (rounds.advance_patrol, rounds.end_patrol_leg),
    Wander: (rounds.advance_wander, rounds.end_wander_leg),
    Approach: (rounds.advance_approach, rounds.end_approach_leg),
    Flee: (fleeing.advance_flight, fleeing.end_flight_leg),
}


class Roster:
    """`duties`, `pauses` and `gazes` are all its state. The order of their items means nothing."""

    def __init__(self, world: "World") -> None:
        self._world = world
        self.duties: dict[Agent, Duty] = {}
        self.pauses: dict[Agent, Pause] = {}
        self.gazes: dict[Agent, _Handle | Anchor] = {}  # what each has been told to face

    def advance(self) -> None:
        """Look at the duties that are due, the most overdue first, as far as one tick's work allows."""
        now = self._world._ticks
        due = [
            (duty.due, agent._row)
            for agent, duty in self.duties.items()
            if duty.due <= now and agent not in self.pauses
        ]
        if not due:
            return
        shift = Shift(self._world)
        for _, row in sorted(due):
            agent = self._world._agent(row)
            STEPS[type(duty := self.duties[agent])][0](shift, agent, duty)
            shift.work += LOOK_WORK
            if shift.work >= TICK_WORK:
                break

    def assign(self, agent: "Agent", duty: Duty, due: int | None) -> None:
        """Make an agent's new order a duty, which is due at a tick or else at once."""
        self.duties[agent], duty.due = duty, self._world._ticks if due is None else due
        for threat in duty.threats if isinstance(duty, Flee) else ():
            threat._chasers[agent] = None
        if agent in self.pauses:
            self.pauses[agent], duty.due = Pause(self._world._ticks), self._world._ticks

    def dismiss(self, agent: "Agent") -> None:
        """Forget the duty of an agent whose order has ended."""
        duty = self.duties.pop(agent, None)
        for threat in duty.threats if isinstance(duty, Flee) else ():
            del threat._chasers[agent]

    def goes_on_after(self, agent: "Agent", outcome: Outcome) -> bool:
        """Take the end of an agent's walk, and say whether that was only a leg of a duty that goes on."""
        duty = self.duties.get(agent)
        if duty is None or outcome in (Outcome.CANCELLED, Outcome.LOST):
            return False
        if not duty.is_walking:
            return True
        duty.is_walking = False
        if not STEPS[type(duty)][1](agent, duty, outcome):
            return False
        stand(agent, outcome is Outcome.ARRIVED)
        return True

    def goes_on_without(self, agent: "Agent", lost: "_Handle") -> bool:
        """Take the removal of an agent's target or threat, and say whether it has others to flee from."""
        duty = self.duties.get(agent)
        if not isinstance(duty, Flee) or len(duty.threats) + len(duty.spots) == 1:
            return False
        duty.threats.remove(lost)
        del lost._chasers[agent]
        return True

    def unsettle(self, agent: "Agent") -> None:
        """Have a duty think again, since its agent has been moved or stopped."""
        duty = self.duties.get(agent)
        if isinstance(duty, Flee | Approach):
            pause = self.pauses.get(agent)  # for a duty, time stands still from then on
            duty.aim, duty.due = None, pause.since if pause else self._world._ticks
        if isinstance(duty, Approach):
            duty.is_complete = duty.is_complete and duty.is_walking

    def carry(self, ride: FloorMove) -> None:
        """Move the points that are on a moved floor."""
        store = self._world._layout._store
        states: list[Duty | Pause] = [*self.duties.values(), *self.pauses.values()]
        faced = {agent: each for agent, each in self.gazes.items() if isinstance(each, Anchor)}
        for anchor in (*(each for state in states for each in anchors_of(state)), *faced.values()):
            p = anchor.point
            if ride.is_near(p) and ride.takes(anchor.contact, p, store.floors_under(p, ride.headroom)):
                anchor.point = ride.motion.of_point(p)
        for agent, anchor in faced.items():
            PursuitControls(self._world._table, agent._row).face(NOBODY, anchor.point)

    def pause(self, agent: "Agent") -> None:
        """Stop an agent dead, and put what it was doing aside."""
        if agent not in self.pauses:
            self.pauses[agent] = Pause(self._world._ticks)
            if not agent._crossing:
                self._world._table.put(agent._row, agent.position)
            self.shelve(agent)
            agent._equip()

    def shelve(self, agent: "Agent") -> None:
        """Put aside the walk that an agent has been sent on, if it is paused."""
        if pause := self.pauses.get(agent):
            traveller, duty = agent._traveller, self.duties.get(agent)
            pause.goal = anchor_of(traveller.destination) if traveller.destination and not duty else None
            pause.patience = traveller.patience
            if duty and duty.is_walking:
                duty.is_walking, duty.due = False, pause.since
                self.unsettle(agent)
            here, headroom = agent.position, self._world._layout.headroom
            near = discs_near(self._world._table, agent._row, here, agent.radius * (1 - 1e-6))
            # One that has arrived keeps its place even if that is an idler's post. One that overlaps must walk clear.
            stand(agent, has_arrived=all(abs(z - here[2]) >= headroom for _, _, z, _ in near))

    def resume(self, agent: "Agent") -> None:
        """Have a paused agent take its order up again."""
        if pause := self.pauses.pop(agent, None):
            agent._equip()
            stand(agent)
            if duty := self.duties.get(agent):
                duty.due += self._world._ticks - pause.since
                if isinstance(duty, Approach):
                    duty.waited = 0
            elif agent._target:
                run_after(agent)
            elif agent.order and pause.goal:
                walk(agent, goal_at(agent, pause.goal), pause.patience)
