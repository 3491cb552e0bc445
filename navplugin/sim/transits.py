"""One crossing of a link: as the simulation keeps it, and as the game sees it."""

from dataclasses import dataclass, field

from navplugin.errors import Xyz
from navplugin.layout.parts import Lift, Link
from navplugin.sim.clock import Clock
from navplugin.sim.soundness import UNSAVED, require
from navplugin.sim.stages import Stage

LANDING_SECONDS = 10.0  # a rider waits this long inside a link for room at one end, before it tries the other


@dataclass(eq=False, repr=False)
class Transit:
    """A crossing's state."""

    stage: Stage
    start: Xyz
    end: Xyz
    ticks: int
    ticks_left: int
    clock: Clock | None = field(default=None, metadata=UNSAVED)  # until it is over
    is_gliding: bool = False
    waited: float = 0.0  # seconds, for room at an end
    turns: int = 0  # how often it has turned back meanwhile
    held: float = 0.0  # and for someone at the mouth of a wide link
    entry: int | None = None  # the rows of bodies that keep others off its ends
    landing: int | None = None
    lift: Lift | None = None  # in whose cabin it is, which has seen to it that it has room
    rides_on: bool = False  # it is bound for a later stop of that
    crossing: "Crossing" = field(init=False)

    def __post_init__(self) -> None:
        """Make what the game sees of it."""
        self.crossing = Crossing(self)

    @property
    def is_held(self) -> bool:
        """Whether it stands at the mouth of a wide link, for someone who is in its way."""
        return self.held > 0 and self.entry is not None and not self.is_gliding

    @property
    def must_turn(self) -> bool:
        """Whether it is time to try the other end."""
        return self.stage.link.two_way and self.landing is None and self.waited >= LANDING_SECONDS * (self.turns + 1)

    @property
    def overdue(self) -> float:
        """The seconds for which it has waited since it tried each end that it may; less than 0 until then."""
        return self.waited - LANDING_SECONDS * (1 + self.stage.link.two_way)

    def check(self) -> None:
        """Refuse a restored one that could not be carried on."""
        require(0 <= self.ticks_left <= self.ticks and self.ticks > 0, "a crossing's time is out of range")
        require(len(self.stage.line) and self.crossing._transit is self, "a crossing leads nowhere")


@dataclass(eq=False, repr=False)
class Crossing:
    """An agent on a link. The agent's position runs straight from `start` to `end`.

    Attributes:
        moves_node: Set this to False to animate the agent's node yourself. `NavPlugin` then leaves the node alone
            until the crossing is over.
    """

    _transit: Transit
    moves_node: bool = True

    @property
    def link(self) -> Link:
        """The link."""
        return self._transit.stage.link

    @property
    def kind(self) -> str:
        """The link's kind, to choose an animation by: "drop" or "jump" if a bake found it; "lift" in a cabin."""
        return self.link.kind

    @property
    def start(self) -> Xyz:
        """Where the agent stepped on."""
        return self._transit.start

    @property
    def end(self) -> Xyz:
        """Where it will step off. That moves a little if someone stays on the link's end."""
        return self._transit.end

    @property
    def progress(self) -> float:
        """From 0 to 1. It pauses while there is no room at the far end."""
        transit = self._transit
        ahead = 1 - transit.clock.share if transit.is_gliding and transit.clock else 0.0
        return (transit.ticks - transit.ticks_left - ahead) / transit.ticks

    def __repr__(self) -> str:
        """Show the link and the progress."""
        return f"<Crossing of {self.link.name!r}, {self.progress:.0%} done>"
