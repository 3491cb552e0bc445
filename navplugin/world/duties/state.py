"""All that standing orders and pauses remember, as plain data. Times are in ticks, unless they say otherwise."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

from navplugin.errors import Xyz
from navplugin.layout.moving_floors import FloorContact
from navplugin.world.dice import Dice
from navplugin.world.orders import OrderKind

if TYPE_CHECKING:
    from navplugin.world.handles import _Handle


@dataclass(eq=False)
class Anchor:
    """A point that moves with its floor."""

    point: Xyz
    place: str | None = None  # the room or area that it stands for, for as long as the layout has that
    contact: FloorContact = field(default_factory=FloorContact)


@dataclass(eq=False, kw_only=True)
class Schedule:
    """What every duty has."""

    due: int = 0  # the tick at which it is next looked at
    is_walking: bool = False  # a leg is under way


@dataclass(eq=False, kw_only=True)
class Patrol(Schedule):
    """A round of posts."""

    posts: list[Anchor]
    wait: tuple[float, float]  # seconds at each: the least and the most
    patience: float  # seconds
    back_and_forth: bool
    dice: Dice
    turn: int = 0  # counts the posts that it has set out for
    tried: list[int] = field(default_factory=list)  # the post that it last reached, and those that it has missed since


@dataclass(eq=False, kw_only=True)
class Wander(Schedule):
    """Walks to random places near a home."""

    home: Anchor
    within: float | None  # None for all of the room that is its home
    wait: tuple[float, float]  # seconds
    patience: float  # seconds
    dice: Dice
    misses: int = 0  # legs in a row that have failed


@dataclass(eq=False, kw_only=True)
class Flee(Schedule):
    """Keeps away from threats."""

    threats: "list[_Handle]"
    spots: list[Anchor]  # threats that are points
    distance: float
    aim: Anchor | None = None  # of the leg under way, or of the last if that arrived


@dataclass(eq=False, kw_only=True)
class Approach(Schedule):
    """A `go_to` that gets as near as it can."""

    goal: Anchor
    patience: float  # seconds
    aim: Anchor | None = None
    is_complete: bool = False  # the aim is the goal
    waited: int = 0  # at the aim, for a way to open


Duty: TypeAlias = Patrol | Wander | Flee | Approach
KINDS: dict[type, OrderKind] = {Patrol: "patrol", Wander: "wander", Flee: "flee", Approach: "go_to"}


@dataclass(eq=False)
class Pause:
    """An agent's pause, with what it needs to take up a plain `go_to` again."""

    since: int
    goal: Anchor | None = None
    patience: float = 0.0  # seconds


def anchors_of(state: Duty | Pause) -> list[Anchor]:
    """Return the points in a duty or a pause."""
    values = (each for value in vars(state).values() for each in (value if isinstance(value, list) else [value]))
    return [each for each in values if isinstance(each, Anchor)]
