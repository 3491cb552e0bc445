"""Watches nodes, and puts them where their agents are. It is compiled: for a crowd, these loops are much of a frame."""

from typing import Any, Final

from navplugin.crowd.state import AGENT, IDLE, RIDER, mover_at
from navplugin.crowd.table import CrowdTable
from navplugin.crowd.wishing import turn_between
from navplugin.native.dialect import fabs, kernel, ref
from navplugin.native.geometry import PI, Point, between

RESTING_NODES: Final = 32  # of those whose agents are at rest, this many a frame are given a full look


@kernel
def is_same_coordinate(stored: float, given: float) -> bool:
    """Say whether a node has the coordinate that it was given, as nearly as it can hold that."""
    return fabs(stored - given) <= 1e-5 + 2e-7 * fabs(given)


class Puppet:
    """An agent's node, and how it was when it was last seen to."""

    path: Any
    parent: Any
    space: Any  # the parent's transform, relative to the root
    given: Point  # relative to the parent
    front: float  # radians from the layout's +x, of the way that the model faces
    turns: bool
    height: float  # of its origin, above its feet
    is_child: bool  # of the root
    is_direct: bool  # the parent's space is the root's
    is_loose: bool  # it is not in the root's scene
    is_seen: bool  # in this frame

    def __init__(self, path: Any, front: float, turns: bool, height: float) -> None:
        self.path, self.front, self.turns, self.height = path, (front + 90) * PI / 180, turns, height

    def hang(self, parent: Any, space: Any, is_child: bool, is_loose: bool) -> None:
        """Note the node's parent."""
        self.parent, self.space, self.is_child, self.is_loose = parent, space, is_child, is_loose
        self.is_direct = space.is_identity()

    def note(self, x: float, y: float, z: float) -> None:
        """Note where the node has been put."""
        self.given = Point(x, y, z)

    def is_in_place(self) -> bool:
        """Say whether the node is still where it was put."""
        path = self.path
        return (
            is_same_coordinate(path.get_x(), self.given.x)
            and is_same_coordinate(path.get_y(), self.given.y)
            and is_same_coordinate(path.get_z(), self.given.z)
        )


class Puppeteer:
    """Works through a list that has a Puppet or None for each row, and leaves whatever is unusual to its caller."""

    table: CrowdTable
    root: Any
    is_swapped: bool  # these are as in `Axes`
    y_sign: float
    z_sign: float
    angle: int
    angle_sign: float
    first: int  # of the rows whose turn it is for a full look

    def __init__(self, table: CrowdTable, root: Any, axes: Any) -> None:
        self.table, self.root, self.angle, self.angle_sign = table, root, axes.angle, axes.angle_sign
        self.is_swapped, self.y_sign, self.z_sign = axes.is_swapped, axes.y_sign, axes.z_sign

    def disturbed(self, puppets: list[Any]) -> list[int]:
        """Return the rows whose nodes the game may have moved, reparented or removed, or whose parents it has."""
        puppet: Puppet
        crowd, rows = ref(self.table.crowd), []
        sound: int = -1  # the last row whose parent was found undisturbed
        count: int = min(len(puppets), crowd.rows.size)
        self.first = self.first + RESTING_NODES if self.first + RESTING_NODES < count else 0
        for row in range(count):
            if puppets[row] is None:
                continue
            puppet, mover = puppets[row], mover_at(crowd, row)
            puppet.is_seen = mover.task != IDLE or mover.kind == RIDER or self.first <= row < self.first + RESTING_NODES
            if mover.drive.by_game or puppet.is_loose:
                is_sound = False
            elif puppet.is_seen:
                is_sound = puppet.path.get_parent() == puppet.parent and puppet.is_in_place()
            else:
                is_sound = crowd.is_asleep or puppet.path.has_parent()
            if is_sound and not puppet.is_child and not (sound >= 0 and self.shares_parent(puppet, puppets[sound])):
                parent = puppet.parent
                is_sound = parent.is_same_graph(self.root) and parent.get_transform(self.root) == puppet.space
                sound = row if is_sound else -1
            if not is_sound:
                puppet.is_seen = True
                rows.append(row)
        return rows

    def shares_parent(self, puppet: Puppet, other: Puppet) -> bool:
        """Say whether two nodes were last seen under one parent, as it was then."""
        return bool(puppet.parent == other.parent and puppet.space == other.space)

    def pose(self, puppets: list[Any]) -> list[int]:
        """Move and turn the nodes of those that have moved or turned. Return the rows of any that are less simple."""
        puppet: Puppet
        crowd, rows, share = ref(self.table.crowd), [], self.table.share
        count: int = min(len(puppets), crowd.rows.size)
        for row in range(count):
            mover = mover_at(crowd, row)
            if (mover.kind != AGENT and mover.kind != RIDER) or puppets[row] is None:
                continue
            p, shown = between(mover.here, mover.there, share), mover.shown
            facing = mover.facing + (mover.will_face - mover.facing) * share
            if p.x == shown.x and p.y == shown.y and p.z == shown.z and facing == mover.shown_facing:
                continue
            mover.shown, mover.shown_facing, puppet = p, facing, puppets[row]
            path = puppet.path
            is_simple = mover.kind == AGENT and puppet.is_direct and not mover.drive.by_game
            if not (is_simple and (puppet.is_seen or (path.get_parent() == puppet.parent and puppet.is_in_place()))):
                rows.append(row)
                continue
            y, z = p.y * self.y_sign, (p.z + puppet.height) * self.z_sign
            p = Point(p.x, z, y) if self.is_swapped else Point(p.x, y, z)
            puppet.given, angle = p, self.angle_sign * turn_between(puppet.front, facing) * 180 / PI
            if not puppet.turns:
                path.set_pos(p.x, p.y, p.z)
            elif self.angle == 0:
                path.set_pos_hpr(p.x, p.y, p.z, angle, path.get_p(), path.get_r())
            else:
                path.set_pos_hpr(p.x, p.y, p.z, path.get_h(), path.get_p(), angle)
        return rows
