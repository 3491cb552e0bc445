"""The kinds of row, task, pursuit and yield."""

from typing import Final

from navplugin.native.dialect import Readable

NOBODY: Final[Readable[int]] = -1
UNSEEN_ROOM: Final = -2  # the room of an agent that has yet to be looked at

VACANT: Final = 0  # what a row is
AGENT: Final = 1
BODY: Final = 2
TARGET_POINT: Final = 3  # a point to chase, which is in nobody's way
RIDER: Final = 4  # an agent on a link, which the world moves. Bodies keep its places at the ends

IDLE: Final = 0  # an agent's task
HOLDING: Final = 1  # it has an order but no route for it, and follows its old one
GOING: Final = 2
CHASING: Final = 3

NO_PURSUIT: Final = 0  # how an agent goes about a goal that moves
HUNTING: Final = 1
FOLLOWING: Final = 2
IN_FORMATION: Final = 3
FLEEING: Final = 4

NOT_YIELDING: Final = 0  # why an agent has left its route
PASSING: Final = 1  # to let another by
QUEUING: Final = 2  # to wait beside the entrance of a passage
AWAITING: Final = 3  # to keep off a link while it is another's
