"""What the crowd tells the world."""

from typing import Final

from navplugin.native.dialect import struct

NOTICE_ARRIVED: Final = 0  # what the crowd tells the world
NOTICE_BLOCKED: Final = 1
NOTICE_TARGET_REACHED: Final = 2
NOTICE_DOOR_OPENED: Final = 3
NOTICE_WANTS_ROUTE: Final = 4
NOTICE_WANTS_SHORTCUT: Final = 5
NOTICE_WANTS_DETOUR: Final = 6
NOTICE_DOOR_OPENING: Final = 7
NOTICE_FLOOR_LOST: Final = 8
NOTICE_FLOOR_REGAINED: Final = 9
NOTICE_WANTS_QUICKER: Final = 10


@struct
class Notice:
    """Something that happened to an agent. `other` is a row or a door."""

    kind: int
    row: int
    other: int
