"""What every behaviour is, and the commands that one can return."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, TypeAlias

from navplugin.errors import Xyz
from navplugin.sim.behaviours.context import Context, Preparer
from navplugin.sim.outcomes import OrderKind, Outcome
from navplugin.sim.places import Anchor, Goal
from navplugin.sim.records import AgentRecord, Record


class Walk(NamedTuple):
    """Set out on a leg. When that ends, the behaviour's `end_leg` is called."""

    goal: Goal
    patience: float  # seconds


class HandOver(NamedTuple):
    """End the behaviour, and let its order go on as a plain walk."""

    goal: Goal
    patience: float  # seconds


class End(NamedTuple):
    """Stand; and end the order, if there is an outcome."""

    outcome: Outcome | None = None


Command: TypeAlias = Walk | HandOver | End | None
Placer: TypeAlias = Callable[[Anchor], str | Xyz]  # gives an anchor as a game would: by name, or as a point


@dataclass(eq=False, repr=False, kw_only=True)
class Behaviour(Preparer):
    """A subclass is a dataclass, whose fields a saved game keeps. Times are in ticks, unless they say otherwise."""

    kind: ClassVar[OrderKind]
    style: ClassVar[int] = 0  # how the crowd steers it, if its goal moves

    due: int = 0  # the tick at which `advance` is next called
    is_walking: bool = False  # a leg is under way

    def advance(self, context: Context, agent: AgentRecord) -> Command:
        """Decide what to do now, and set `due`. To walk, set `is_walking` too."""
        raise NotImplementedError

    def end_leg(self, context: Context, agent: AgentRecord, outcome: Outcome) -> bool:
        """Take the end of a leg, and say whether the order goes on. If not, it ends with that outcome."""
        raise NotImplementedError

    def arguments(self, place: Placer) -> dict[str, Any]:
        """Return the arguments of the call that would give it again, as every later release must read them."""
        raise NotImplementedError

    def check(self) -> None:
        """Refuse a restored one that could not be carried out."""

    def anchors(self) -> list[Anchor]:
        """Return its points, which move with their floors."""
        found = []
        for value in self.__dict__.values():
            if type(value) is Anchor:
                found.append(value)
            elif type(value) is list:
                found += [each for each in value if type(each) is Anchor]
        return found

    def watched(self) -> Sequence[Record]:
        """Return those whose removal it must hear of."""
        return ()

    def goes_on_without(self, lost: Record) -> bool:
        """Forget one of those, and say whether it can go on."""
        return False

    def takes_over(self, old: "Behaviour") -> bool:
        """Carry on with the leg of the behaviour that it replaces, if it can; and say whether it does."""
        return False

    def unsettle(self, now: int) -> None:
        """Note that its agent has been moved or stopped."""

    def resume(self, paused_for: int) -> None:
        """Carry on after a pause."""
        self.due, self.job = self.due + paused_for, None
