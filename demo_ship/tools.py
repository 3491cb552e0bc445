"""Build mode's state: the tool in hand, and the drag that it is making."""

import enum

from demo_ship.builder import Builder
from demo_ship.geometry import Xyz

SNAP = 0.5  # metres


class Tool(enum.Enum):
    """What the left button does, with how to use it."""

    ROOM = "drag out a rectangle"
    CORRIDOR = "drag from room to room"
    DOOR = "click in a corridor"
    CRATE = "click on clear floor"
    VENT = "drag from end to end"


class Toolbox:
    """Turns presses and releases into edits. One that cannot be made raises NavError."""

    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self.is_open = False
        self.tool = Tool.ROOM
        self.anchor: Xyz | None = None  # where a drag began
        self.cursor: Xyz | None = None

    def point_at(self, place: Xyz | None) -> None:
        """Move the cursor, which snaps to a grid."""
        self.cursor = place and (round(place[0] / SNAP) * SNAP, round(place[1] / SNAP) * SNAP, place[2])

    def press(self) -> None:
        """Begin to use the tool."""
        self.anchor = self.cursor

    def release(self) -> None:
        """Build what the tool was pressed, or dragged, for."""
        start, end, self.anchor = self.anchor, self.cursor, None
        if start and end:
            match self.tool:
                case Tool.ROOM:
                    self._builder.add_room(start, end)
                case Tool.CORRIDOR:
                    self._builder.add_corridor(start, end)
                case Tool.DOOR:
                    self._builder.add_door(end)
                case Tool.CRATE:
                    self._builder.add_crate(end)
                case Tool.VENT:
                    self._builder.add_vent(start, end)

    def remove(self) -> None:
        """Give up the drag; or, if there is none, remove what is under the cursor."""
        if self.anchor:
            self.anchor = None
        elif self.cursor:
            self._builder.remove_at(self.cursor)
