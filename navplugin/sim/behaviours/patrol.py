"""Walks a round of posts."""

from dataclasses import dataclass, field
from typing import Any

from navplugin.errors import time_limit
from navplugin.sim.behaviours.behaviour import Behaviour, Command, Placer, Walk
from navplugin.sim.behaviours.context import NEVER, Context, ticks_in
from navplugin.sim.events import EventKind
from navplugin.sim.outcomes import Outcome
from navplugin.sim.places import Anchor
from navplugin.sim.random_source import RandomSource, wait_range
from navplugin.sim.records import AgentRecord
from navplugin.sim.soundness import require


@dataclass(eq=False, repr=False, kw_only=True)
class Patrol(Behaviour):
    """A round of two or more posts."""

    kind = "patrol"

    posts: list[Anchor]
    wait: tuple[float, float]  # seconds at each: the least and the most
    patience: float  # seconds
    back_and_forth: bool
    random: RandomSource
    turn: int = 0  # counts the posts that it has set out for
    tried: list[int] = field(default_factory=list)  # the post that it last reached, and those that it has missed since

    @property
    def post(self) -> int:
        """The index of the post that it is heading for."""
        count = len(self.posts)
        if not self.back_and_forth:
            return self.turn % count
        step = self.turn % (2 * count - 2)
        return min(step, 2 * count - 2 - step)

    def advance(self, context: Context, agent: AgentRecord) -> Command:
        """Set out for the next post."""
        self.is_walking, self.due = True, NEVER
        return Walk(context.goal_at(agent, self.posts[self.post]), self.patience)

    def end_leg(self, context: Context, agent: AgentRecord, outcome: Outcome) -> bool:
        """Move on from a post that was reached or missed, and say whether there is any other left to try."""
        if outcome is Outcome.ARRIVED:
            self.tried, self.due = [self.post], context.clock.ticks + ticks_in(self.random.between(*self.wait))
            context.events.post(EventKind.POST_REACHED, agent, self.post)
        else:
            self.tried, self.due = [*self.tried, self.post], context.clock.ticks
            context.events.post(EventKind.POST_SKIPPED, agent, self.post)
        if len(self.tried) == len(self.posts):
            return False
        while self.post in self.tried:
            self.turn += 1
        return True

    def arguments(self, place: Placer) -> dict[str, Any]:
        """Return those of `Agent.patrol`, and the turn that it has got to."""
        posts = {"places": list(map(place, self.posts)), "back_and_forth": self.back_and_forth, "turn": self.turn}
        return {**posts, "wait": self.wait, "patience": self.patience}

    def check(self) -> None:
        """Refuse one that has no post to go to."""
        time_limit("patience", self.patience)
        wait_range(self.wait)
        require(len(self.posts) > 1, "a patrol has too few posts")
        others = set(range(len(self.posts))) - {self.post}
        require(len(others.intersection(self.tried)) == len(self.tried), "a patrol has no post left to try")
