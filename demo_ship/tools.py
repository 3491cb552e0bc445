"""Build mode's state: the tool in hand, and the drag that it is making."""

import enum

from demo_ship.annexes import Annex
from demo_ship.builder import Builder
from demo_ship.docks import Docks
from demo_ship.geometry import Point, Xyz
from navplugin import NavError

SNAP = 0.5  # metres


class Tool(enum.Enum):
    """What the left button does, with how to use it."""

    ROOM = "drag out a rectangle"
    CORRIDOR = "drag from room to room"
    DOOR = "click in a corridor"
    CRATE = "click on clear floor"
    DUCT = "drag from end to end"
    MODULE = "drag the amber one"


class Toolbox:
    """Turns presses and releases into edits. One that cannot be made raises NavError."""

    def __init__(self, builder: Builder, docks: Docks) -> None:
        self._builder, self._docks = builder, docks
        self._held: tuple[Annex, Point] | None = None  # with the way from the cursor to its middle
        self.is_open = False
        self.tool = Tool.ROOM
        self.anchor: Xyz | None = None  # where a drag began
        self.cursor: Xyz | None = None

    def point_at(self, place: Xyz | None) -> None:
        """Move the cursor, which snaps to a grid."""
        self.cursor = place and (round(place[0] / SNAP) * SNAP, round(place[1] / SNAP) * SNAP, place[2])
        if self._held and self.cursor:
            annex, (x, y) = self._held
            self._docks.drag(annex, (self.cursor[0] + x, self.cursor[1] + y))

    def press(self) -> None:
        """Begin to use the tool."""
        self.anchor = at = self.cursor
        if self.tool is Tool.MODULE and at and (annex := self._docks.annex_at(at)):
            self._held = annex, (annex.pose.at[0] - at[0], annex.pose.at[1] - at[1])

    def release(self) -> None:
        """Build what the tool was pressed, or dragged, for."""
        start, end, was_held = self.anchor, self.cursor, self._held
        self.give_up()
        if start and end and not was_held:
            match self.tool:
                case Tool.ROOM:
                    self._builder.add_room(start, end)
                case Tool.CORRIDOR:
                    self._builder.add_corridor(start, end)
                case Tool.DOOR:
                    self._builder.add_door(end)
                case Tool.CRATE:
                    self._builder.add_crate(end)
                case Tool.DUCT:
                    self._builder.add_duct(start, end)
                case Tool.MODULE:
                    raise NavError("Drag a module: they have an amber outline")

    def give_up(self) -> None:
        """End any drag. A module stays where it has got to."""
        held, self.anchor, self._held = self._held, None, None
        if held:
            self._docks.drop(held[0])

    def turn(self) -> None:
        """Turn the module that is meant."""
        self._docks.turn(self._meant())

    def blow_or_dock(self) -> None:
        """Blow off the module that is meant, or dock it again."""
        annex = self._meant()
        self.give_up()
        self._docks.blow_or_dock(annex)

    def remove(self) -> None:
        """Give up the drag; or, if there is none, remove what is under the cursor."""
        if self.anchor:
            self.give_up()
        elif self.cursor:
            self._builder.remove_at(self.cursor)

    def _meant(self) -> Annex:
        """Return the module that is held, or else the one nearest the cursor."""
        return self._held[0] if self._held else self._docks.nearest(self.cursor or (0, 0, 0))
