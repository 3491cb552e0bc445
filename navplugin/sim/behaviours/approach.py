"""Gets as near to a goal as it can: a `go_to` with `partial`."""

from dataclasses import dataclass
from typing import Any

from navplugin._kernels import RegionMesh, dist, nearest_spot
from navplugin.errors import Xyz, time_limit
from navplugin.sim.behaviours.behaviour import Behaviour, Command, End, Placer, Walk
from navplugin.sim.behaviours.context import Context, ticks_in
from navplugin.sim.outcomes import Outcome
from navplugin.sim.places import Anchor, Goal
from navplugin.sim.records import AgentRecord

APPROACH_TICKS = 10  # between looks for a way that has opened
CHUNK_SCAN_WORK = 20  # looking through a chunk's regions for the nearest


@dataclass(eq=False, repr=False, kw_only=True)
class Approach(Behaviour):
    """Heads for the goal if there is a way, or else for the nearest place; and gives up after waiting there."""

    kind = "go_to"

    goal: Anchor
    patience: float  # seconds
    aim: Anchor | None = None
    is_complete: bool = False  # the aim is the goal
    waited: int = 0  # at the aim, for a way to open

    def advance(self, context: Context, agent: AgentRecord) -> Command:
        """Look for a better aim, or else wait."""
        was_due, self.due = self.due, context.clock.ticks + APPROACH_TICKS
        if agent.transit or (self.is_walking and self.is_complete and agent not in context.router.routeless):
            self.job = None
            return None
        if (mesh := context.prepare(self, agent, "mesh", with_components)) is None:
            self.due = was_due
            return None
        goal = context.goal_at(agent, self.goal)
        aim, is_complete = nearest_aim(context, mesh, agent, goal) or (None, False)
        if aim and (not self.aim or is_complete != self.is_complete or dist(aim, self.aim.point) > agent.radius):
            self.aim, self.is_complete, self.is_walking = Anchor(aim), is_complete, True
            return Walk(goal if is_complete else context.goal_at(agent, Anchor(aim)), self.patience)
        if not self.is_walking:
            if (wait := min(ticks_in(self.patience) - self.waited, APPROACH_TICKS)) <= 0:
                return End(Outcome.UNREACHABLE)
            self.due, self.waited = context.clock.ticks + wait, self.waited + wait
        return None

    def end_leg(self, context: Context, _agent: AgentRecord, outcome: Outcome) -> bool:
        """Go on only to wait at the nearest place."""
        self.due = context.clock.ticks
        return outcome is Outcome.ARRIVED and not self.is_complete

    def arguments(self, place: Placer) -> dict[str, Any]:
        """Return those of `Agent.go_to`."""
        return {"goal": place(self.goal), "patience": self.patience, "partial": True}

    def check(self) -> None:
        """Refuse what `Agent.go_to` would."""
        time_limit("patience", self.patience)

    def takes_over(self, old: Behaviour) -> bool:
        """Keep waiting for the same mesh, so that a game that gives this order in every frame starves nobody."""
        self.job = old.job if isinstance(old, Approach) else None
        return False

    def unsettle(self, now: int) -> None:
        """Choose an aim afresh."""
        self.aim, self.due, self.is_complete = None, now, self.is_complete and self.is_walking

    def resume(self, paused_for: int) -> None:
        """Start its patience afresh."""
        self.due, self.waited, self.job = self.due + paused_for, 0, None


def with_components(mesh: RegionMesh) -> RegionMesh:
    """Return a mesh that knows what can be reached from where."""
    mesh.number_components()
    return mesh


def nearest_aim(context: Context, mesh: RegionMesh, agent: AgentRecord, goal: Goal) -> tuple[Xyz, bool] | None:
    """Return the nearest place to a goal that an agent can reach, and whether that will do for the goal."""
    here = context.position(agent)

    def make() -> tuple[Xyz, bool] | None:
        found = nearest_spot(mesh, goal.point, agent.radius, here)
        context.work += 0 if found and found[1] else CHUNK_SCAN_WORK * context.router.grid.chunk_count
        return found

    found = context.shared(agent, (goal.point, mesh, mesh.component_at(here, agent.radius), "aim"), make)
    return found and (found[0], goal.is_met_by(*found))
