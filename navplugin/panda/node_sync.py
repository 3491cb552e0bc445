"""Node sync: watches nodes, and puts them where their agents are. Compiled, since it is much of a crowd's frame."""

from typing import Annotated, Any, Final

from navplugin.crowd.state.agent import Drive, facing_at
from navplugin.crowd.state.crowd import agent_at
from navplugin.crowd.state.kinds import AGENT, IDLE, RIDER
from navplugin.native.dialect import (
    Array,
    List,
    Long,
    Readable,
    address_of,
    append,
    fabs,
    kernel,
    prefetch,
    ref,
    resize,
    sizeof,
    struct,
)
from navplugin.native.geometry import PI, Point, between, turn_between
from navplugin.sim.controls.table import CrowdTable

RESTING_NODES: Final = 32  # of those whose agents are at rest, this many a frame are given a full look;
SLEEPING_NODES: Final = 128  # if all are, this many at one go, since much of the cost is in starting cold
ROWS_AHEAD: Final = 4  # a node is prefetched this many before its turn
PYTHON_BYTES: Final = 48  # that a call reads of a small Python object,
NATIVE_BYTES: Final = 320  # and of a PandaNode, a TransformState or a SyncedNode


@struct
class NodeAddresses:
    """Where the objects are that are read in posing a node. Waiting for those one by one costs more than the calls.

    They are only ever prefetched, so one that is out of date does no harm.
    """

    synced: Long
    get_transform: Long
    set_pos_hpr: Long
    path: Long
    state: Long
    native_path: Long  # the C++ objects behind those,
    native_state: Long
    native_node: Long  # and the path's PandaNode


@kernel
def is_same_coordinate(stored: float, given: float) -> bool:
    """Say whether a node has the coordinate that it was given, as nearly as it can hold that."""
    return fabs(stored - given) <= 1e-5 + 2e-7 * fabs(given)


class SyncedParent:
    """The parent of a run of nodes. Panda3D counts its changes, so one look tells that it has lost no child."""

    path: Readable[Any]
    space: Readable[Any]  # its transform, relative to the root
    is_root: bool
    looked_at: Long  # the number of the last pass over the nodes, in which the rest was found
    changes: Long
    is_in_place: bool

    def __init__(self, path: Any, space: Any, is_root: bool) -> None:
        self.path, self.space, self.is_root = path, space, is_root

    def count_changes(self, number: Long) -> None:
        """Take in Panda3D's count, in one pass."""
        self.changes, self.looked_at = self.path.node().get_bam_modified().seq, number

    def check_place(self, root: Any) -> None:
        """Find out whether it is still where it was."""
        path = self.path
        self.is_in_place = self.is_root or (path.is_same_graph(root) and path.get_transform(root) == self.space)


class SyncedNode:
    """An agent's node, and how it was when it was last seen to."""

    path: Any
    get_parent: Any  # its methods, which are much quicker to call once they have been looked up
    get_transform: Any
    set_pos_hpr: Any
    turns: bool

    parent: Any
    space: Any  # the parent's transform, relative to the root
    is_child: bool  # of the root
    shared: SyncedParent  # which stands for those, once it is_shared
    is_shared: bool
    changes: Long  # the parent's count when it last had this node, or -1
    is_loose: bool  # it is not in the root's scene
    is_upright: bool  # the parent neither tilts, stretches nor mirrors it, so that a turn changes just one angle
    origin: Point  # the layout's, and then its axes, relative to the parent
    axes: Annotated[Array[Point], 3]
    front: float  # radians from the layout's +x, of the way that the model faces when that angle is zero

    state: Any  # its own transform,
    given: Point  # and the position
    angles: Point  # and angles in that
    is_seen: bool  # in this frame
    is_watched: bool  # the game has moved it before, and may do so in every frame

    def __init__(self, path: Any, turns: bool) -> None:
        self.path, self.turns, self.get_parent = path, turns, path.get_parent
        self.get_transform, self.set_pos_hpr = path.get_transform, path.set_pos_hpr

    def hang(self, parent: Any, space: Any, is_child: bool, is_loose: bool) -> None:
        """Note the node's parent."""
        self.parent, self.space, self.is_child, self.is_loose = parent, space, is_child, is_loose
        self.is_upright, self.is_shared, self.changes = False, False, -1

    def share(self, other: Any) -> None:
        """Take another node's SyncedParent for its own, if it is given one that is the same; or else make one."""
        is_same = other is not None and other.path == self.parent and other.space == self.space
        self.shared, self.is_shared = other if is_same else SyncedParent(self.parent, self.space, self.is_child), True

    def stand(self, origin: Any, axes: list[Any], heading: float) -> None:
        """Note that the parent is upright, how the layout lies in it, and the heading of the model unturned."""
        self.origin, self.front = Point(*origin), (heading + 90) * PI / 180
        for index in range(3):
            self.axes[index] = Point(*axes[index])
        self.is_upright = True

    def note(self) -> None:
        """Note where the node is."""
        path, self.state = self.path, self.get_transform()
        self.given = Point(path.get_x(), path.get_y(), path.get_z())
        self.angles = Point(path.get_h(), path.get_p(), path.get_r())

    def is_in_place(self) -> bool:
        """Say whether the node is still where it was put. If so, note whatever else the game has changed."""
        if self.get_transform() == self.state:
            return True
        path = self.path
        if (
            is_same_coordinate(path.get_x(), self.given.x)
            and is_same_coordinate(path.get_y(), self.given.y)
            and is_same_coordinate(path.get_z(), self.given.z)
        ):
            self.note()
            return True
        self.is_watched = True
        return False

    def is_undisturbed(self) -> bool:
        """Say whether the node has the parent and the position that it had."""
        return self.get_parent() == self.parent and self.is_in_place()

    @kernel
    def local_point(self, p: Point) -> Point:
        """Return where the node is, relative to its upright parent, when its feet are at a point."""
        return Point(
            self.origin.x + p.x * self.axes[0].x + p.y * self.axes[1].x + p.z * self.axes[2].x,
            self.origin.y + p.x * self.axes[0].y + p.y * self.axes[1].y + p.z * self.axes[2].y,
            self.origin.z + p.x * self.axes[0].z + p.y * self.axes[1].z + p.z * self.axes[2].z,
        )


class NodeSync:
    """Works through the agents' nodes, and leaves the unusual to its caller."""

    table: CrowdTable
    nodes: list[Any]  # a SyncedNode or None for each row
    addresses: List[NodeAddresses]  # likewise
    moved: List[int]  # rows
    root: Any
    angle: int  # these are as in `Axes`
    angle_sign: float
    first: int  # of the rows whose turn it is for a full look,
    end: int  # and the one after the last
    owed: int  # how many are due for one
    passes: Long  # over the nodes, so far
    is_thorough: bool  # every node is looked at before each step, so that no run depends on its frames
    is_plain: bool  # every node is a child of the root, and is moved by its agent

    def __init__(self, table: CrowdTable, root: Any, angle: int, angle_sign: float, is_thorough: bool) -> None:
        self.is_thorough, self.nodes = is_thorough, []
        self.table, self.root, self.angle, self.angle_sign = table, root, angle, angle_sign

    def put(self, row: int, synced: SyncedNode) -> None:
        """Give a row a node."""
        self.nodes += [None] * (row + 1 - len(self.nodes))
        self.nodes[row] = synced
        resize(NodeAddresses, ref(self.addresses), len(self.nodes))
        found = ref(self.addresses.items[row])
        found.synced, found.path, found.state = address_of(synced), address_of(synced.path), address_of(synced.state)
        found.get_transform, found.set_pos_hpr = address_of(synced.get_transform), address_of(synced.set_pos_hpr)
        found.native_path, found.native_state = synced.path.this, synced.state.this
        found.native_node = synced.path.node().this

    def clear(self) -> None:
        """Let go of every node."""
        self.nodes, self.addresses.size = [], 0

    def disturbed(self) -> list[int]:
        """Return the rows whose nodes the game may have moved, reparented or removed, or whose parents it has."""
        synced: SyncedNode
        parent: Annotated[Any, "the last SyncedParent"] = None
        shared: SyncedParent
        crowd, rows, self.passes = ref(self.table.crowd), [], self.passes + 1
        nodes = self.nodes
        count: int = min(len(nodes), crowd.rows.size)
        is_brief: bool = crowd.is_asleep and self.is_plain and not self.is_thorough
        self.first, self.owed = self.end if self.end < count else 0, self.owed + RESTING_NODES
        if is_brief and self.owed < min(count - self.first, SLEEPING_NODES):
            return []
        self.end, self.owed, self.is_plain = min(count, self.first + self.owed), 0, True
        for row in range(self.first if is_brief else 0, self.end if is_brief else count):
            if row + ROWS_AHEAD < count:
                prefetch(self.addresses.items[row + ROWS_AHEAD].synced, NATIVE_BYTES)
                if self.is_due(row + ROWS_AHEAD):
                    self.prefetch_node(row + ROWS_AHEAD)
            if nodes[row] is None:
                continue
            synced, agent = nodes[row], agent_at(crowd, row)
            synced.is_seen = synced.is_watched or self.is_due(row)
            is_sound: bool = not (agent.drive.by_game or synced.is_loose)
            if is_sound:
                if not synced.is_shared:
                    synced.share(parent)
                parent = shared = synced.shared
                if shared.looked_at != self.passes:
                    shared.count_changes(self.passes)
                    shared.check_place(self.root)
                is_sound = shared.is_in_place
                if is_sound and synced.changes != shared.changes and (synced.is_seen or not crowd.is_asleep):
                    is_sound = synced.get_parent() == synced.parent
                    synced.changes = shared.changes if is_sound else -1
            if is_sound and synced.is_seen:
                is_sound = synced.get_transform() == synced.state or synced.is_in_place()
            self.is_plain = self.is_plain and is_sound and synced.is_child
            if not is_sound:
                synced.is_seen = True
                rows.append(row)
        return rows

    def pose(self) -> list[int]:
        """Move and turn the nodes of those that have moved or turned. Return the rows of any that are less simple."""
        synced: SyncedNode
        crowd, rows, share, self.passes = ref(self.table.crowd), [], self.table.share, self.passes + 1
        self.list_moved()
        for index in range(self.moved.size):
            if index + ROWS_AHEAD < self.moved.size:
                self.prefetch_node(self.moved.items[index + ROWS_AHEAD])
            row = self.moved.items[index]
            agent, synced = agent_at(crowd, row), self.nodes[row]
            p, facing = between(agent.here, agent.there, share), facing_at(agent, share)
            agent.shown, agent.shown_facing = p, facing
            is_simple: bool = agent.kind == AGENT and synced.is_upright and not agent.drive.has_alighted
            if is_simple and not synced.is_seen:
                if synced.is_shared and synced.shared.looked_at != self.passes:
                    synced.shared.count_changes(self.passes)
                is_kept = synced.is_shared and synced.changes == synced.shared.changes
                is_simple = is_kept and synced.get_transform() == synced.state
                is_simple = is_simple or synced.is_undisturbed()
            if not is_simple:
                rows.append(row)
                continue
            angle = self.angle_sign * turn_between(synced.front, facing) * 180 / PI
            if agent.drive.by_game:
                if synced.turns:
                    (synced.path.set_r if self.angle else synced.path.set_h)(angle)
                continue
            p, angles = synced.local_point(p), synced.angles
            if synced.turns:
                angles = Point(angles.x, angles.y, angle) if self.angle else Point(angle, angles.y, angles.z)
                synced.set_pos_hpr(p.x, p.y, p.z, angles.x, angles.y, angles.z)
            else:
                synced.path.set_pos(p.x, p.y, p.z)
            synced.given, synced.state = p, synced.get_transform()
            found = ref(self.addresses.items[row])
            found.state, found.native_state = address_of(synced.state), synced.state.this
        return rows

    @kernel
    def is_due(self, row: int) -> bool:
        """Say whether a node is looked at before a step. A walker's is as it is posed, which costs less."""
        agent = agent_at(ref(self.table.crowd), row)
        if self.is_thorough or self.first <= row < self.end:
            return True
        return agent.kind == RIDER or (agent.task != IDLE and (agent.stood > 0 or agent.claimed))

    @kernel
    def list_moved(self) -> None:
        """List the agents with nodes that have moved or turned since they were posed."""
        crowd, share, self.moved.size = ref(self.table.crowd), self.table.share, 0
        for row in range(min(self.addresses.size, crowd.rows.size)):
            agent = agent_at(crowd, row)
            if (agent.kind == AGENT or agent.kind == RIDER) and self.addresses.items[row].synced != 0:
                p, shown = between(agent.here, agent.there, share), agent.shown
                if p.x != shown.x or p.y != shown.y or p.z != shown.z or facing_at(agent, share) != agent.shown_facing:
                    append(int, ref(self.moved), row)

    @kernel
    def prefetch_node(self, row: int) -> None:
        """Prefetch what is read in looking at a row's node, or in posing it."""
        agent, found = agent_at(ref(self.table.crowd), row), ref(self.addresses.items[row])
        prefetch(address_of(agent), address_of(ref(agent.will_face)) - address_of(agent))
        prefetch(address_of(ref(agent.drive)), sizeof(Drive))
        prefetch(found.synced, NATIVE_BYTES)
        prefetch(found.get_transform, PYTHON_BYTES)
        prefetch(found.set_pos_hpr, PYTHON_BYTES)
        prefetch(found.path, PYTHON_BYTES)
        prefetch(found.state, PYTHON_BYTES)
        prefetch(found.native_path, 1)
        prefetch(found.native_state, NATIVE_BYTES)
        prefetch(found.native_node, NATIVE_BYTES)
