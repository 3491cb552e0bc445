"""A game's node as the layout sees it, whatever its parents are and whichever way is up."""

import itertools
import math

import numpy as np
from panda3d.core import (
    LMatrix3,
    LMatrix4,
    LPoint3,
    LVecBase3,
    NodePath,
    TransformState,
    compose_matrix,
    decompose_matrix,
)

from navplugin._kernels import SQUARE, NodeFrame, SyncedNode, cosine, sine
from navplugin.errors import NavError, Xyz, number, shown, truth
from navplugin.grid.chunks import packed
from navplugin.layout.footprints import common_part, convex_footprint
from navplugin.layout.motion import Motion
from navplugin.layout.outlines import Bounds, Outline
from navplugin.panda.axes import Axes, is_left_handed
from navplugin.sim.records import NodeOptions

SAME_ANGLE = 1e-3  # degrees


def basis(front: LVecBase3, top: LVecBase3) -> LMatrix3:
    """Return a rotation whose rows are a side, a front that has been made square to a top, and that top."""
    top, side = top.normalized(), front.cross(top).normalized()
    return LMatrix3(side, top.cross(side), top)


class NodeLink:
    """A game's node, as seen from the plugin's root."""

    def __init__(self, node: NodePath, root: NodePath, axes: Axes, origin_height: float) -> None:
        if not isinstance(node, NodePath) or node.is_empty():
            raise NavError(f"expected a NodePath that is not empty, not {shown(node)}")
        self.node, self._root, self._axes = node, root, axes
        self._height = number("origin_height", origin_height)
        self.options = NodeOptions(origin_height=self._height)
        self.path = NodePath(node)  # `remove_node` empties the game's copy
        self._top = self.path.get_top()
        self._had_parent = self._was_in_scene = False
        self.is_gone()

    def is_gone(self) -> bool:
        """Say whether the game has removed the node or detached it, or done that to one above it."""
        path = self.path
        if self.node.is_empty():
            return True
        if not path.has_parent():
            return self._had_parent
        self._had_parent = True
        if path.is_same_graph(self._root):
            self._was_in_scene, self._top = True, path.get_top()
            return False
        return self._was_in_scene and path.get_top() != self._top  # else it is the root that has been detached

    def position(self) -> Xyz:
        """Return where the node's feet are."""
        x, y, z = self._axes.to_layout(self.path.get_pos(self._root))
        return x, y, z - self._height

    def heading(self) -> float:
        """Return how far the node is turned about the up axis."""
        return self.path.get_hpr(self._root)[self._axes.angle] * self._axes.angle_sign

    def transform(self) -> TransformState:
        """Return the node's transform, in the scene's axes."""
        return self.path.get_transform(self._root)

    def frame(self, transform: TransformState, *, is_scaled: bool) -> NodeFrame:
        """Return one of the node's transforms as the layout has it."""
        matrix, axes = transform.get_mat(), self._axes
        if not is_scaled:
            transform.get_quat().extract_to_matrix(matrix := LMatrix4(matrix))
            matrix.set_row(3, transform.get_pos())
        return NodeFrame(matrix, axes.is_swapped, axes.y_sign, axes.z_sign)

    def footprint(self) -> tuple[Outline, float, float] | None:
        """Return the outline, the z and the height of the node's bounding box as it lies, or None if it has none."""
        frame, axes = self.frame(transform := self.transform(), is_scaled=True), self._axes
        if transform.is_singular() or not frame.is_finite:
            return None
        turn, is_on_corner = frame.bearing()
        upright, hpr = self._root.attach_new_node("upright"), LVecBase3()
        hpr[axes.angle] = turn * axes.angle_sign
        upright.set_hpr(hpr)
        bounds = self.path.get_tight_bounds(upright)
        upright.remove_node()
        if not bounds:
            return None
        near, far = map(axes.to_layout, bounds)
        outline = Motion(turn=turn).of_outline(Bounds.around((near, far)).corners())
        if is_on_corner and (own := self.path.get_tight_bounds(self.path)):
            corners = np.frombuffer(frame.placed(packed(itertools.product(*zip(*own, strict=True))))).reshape(-1, 3)
            outline = common_part(convex_footprint(corners), outline) or outline
        return outline, min(near[2], far[2]), abs(far[2] - near[2])

    def move(self, position: Xyz) -> None:
        """Move the node, and change nothing else about it."""
        inverse = LMatrix4()
        if inverse.invert_from(self.path.get_parent().get_transform(self._root).get_mat()):
            self.path.set_pos(inverse.xform_point(self._origin_at(position)))

    def turn_to(self, heading: float) -> None:
        """Turn the node about the up axis."""
        angles = self.path.get_hpr(self._root)
        angles[self._axes.angle] = heading * self._axes.angle_sign
        self.path.set_hpr(self._root, angles)

    def _origin_at(self, feet: Xyz) -> LPoint3:
        return LPoint3(*self._axes.to_scene((feet[0], feet[1], feet[2] + self._height)))


class AgentLink(NodeLink):
    """The node of an agent. Only its own position and angles are ever set, so its scale and shear cannot creep."""

    def __init__(
        self, node: NodePath, root: NodePath, axes: Axes, origin_height: float, forward: str | None, turns: bool
    ) -> None:
        super().__init__(node, root, axes, origin_height)
        self._front, self._turns = axes.front(forward), turns
        self.options = NodeOptions(forward, turns, self._height)
        self.synced = SyncedNode(self.path, turns)
        self._lean = LVecBase3()  # its angles relative to the root; the one that turns it is overwritten
        self._angles: LVecBase3 | None = None  # its own, as they were when that was worked out or it was last turned
        self._hang()
        self.synced.note()

    def heading(self) -> float:
        """Return the way that the model faces."""
        return self._axes.heading_of(self._space.xform_vec(self.path.get_quat().xform(self._front)))

    def set_tilts(self, tilts: bool) -> None:
        """Say whether the node leans with the floor. If not, it is stood upright when it is next placed."""
        if truth("tilts", tilts) and not self._turns:
            raise NavError("a node that is not turned cannot be tilted; leave out turns=False")
        if tilts != self.options.tilts:
            self.options = self.options._replace(tilts=bool(tilts))
            self._hang()
            self._lean = LVecBase3()

    def catch_up(self) -> tuple[bool, bool]:
        """Take in what the game has done. Say whether it has set the node's position, and whether its parent."""
        parent = self.path.get_parent()
        is_moved, is_reparented = not self.synced.is_in_place(), parent != self._parent
        if is_reparented or self._is_loose or parent.get_transform(self._root) != self._transform:
            if not (is_moved and is_reparented):  # else its angles are relative to the new parent too
                self._note_lean()
            self._hang()
        self.synced.note()
        return is_moved, is_reparented

    def place(self, position: Xyz | None, heading: float, grade: tuple[float, float] | None) -> None:
        """Turn the node, if it is to be turned; lean it, given a grade; and move it, given a position."""
        path, axes = self.path, self._axes
        if self._inverse is None:  # a parent has shrunk to nothing
            return
        if position is not None:
            path.set_pos(self._inverse.xform_point(self._origin_at(position)))
        if self._turns:
            self._note_lean()
            self._lean[axes.angle] = axes.angle_sign * ((heading - axes.heading_of(self._front) + 180) % 360 - 180)
            angles = self._carried(self._lean if grade is None else self._leaning(heading, *grade), self._inverse)
            if not angles.almost_equal(path.get_hpr(), SAME_ANGLE):
                path.set_hpr(angles)
            self._angles = LVecBase3(path.get_hpr())
        self.synced.note()

    def _hang(self) -> None:
        """Take in the node's parent, and how that lies."""
        self._parent, inverse = self.path.get_parent(), LMatrix4()
        self._transform = self._parent.get_transform(self._root)
        self._space = LMatrix4(self._transform.get_mat())
        self._inverse = None if self._transform.is_singular() or not inverse.invert_from(self._space) else inverse
        self._is_loose = not (self.path.has_parent() and self.path.is_same_graph(self._root))
        self.synced.hang(self._parent, self._transform, self._parent == self._root, self._is_loose)
        self._note_lean()
        if self._inverse is not None and not self.options.tilts:
            x, y, z = axes = [inverse.xform_vec(each) for each in ((1, 0, 0), self._axes.ahead, self._axes.up)]
            square = self._axes.up.cross(x) * (-1 if is_left_handed() else 1)
            if self._axes.up.almost_equal(z.normalized(), SQUARE) and y.almost_equal(square, SQUARE * x.length()):
                heading = self._axes.heading_of(self._space.xform_vec(self._front))
                self.synced.stand(inverse.xform_point(self._origin_at((0, 0, 0))), axes, heading)

    def _note_lean(self) -> None:
        """Keep whatever pitch and roll the game has given the node."""
        angles = LVecBase3(self.path.get_hpr())
        if self._turns and self._inverse is not None and not (self._angles is not None and angles == self._angles):
            self._lean, self._angles = self._carried(angles, self._space), angles

    def _carried(self, angles: LVecBase3, matrix: LMatrix4) -> LVecBase3:
        """Return angles in another space: those with which the model's front and top point the same ways."""
        if matrix.is_identity():
            return LVecBase3(angles)
        turn = LMatrix3()
        compose_matrix(turn, (1, 1, 1), (0, 0, 0), angles)
        return self._pointing(*(matrix.xform_vec(turn.xform(each)) for each in (self._front, self._axes.up)))

    def _leaning(self, heading: float, east: float, north: float) -> LVecBase3:
        """Return the angles, relative to the root, of the model on floor that rises so much along x and along y."""
        x, y = -sine(math.radians(heading)), cosine(math.radians(heading))
        front, top = (x, y, x * east + y * north), (-east, -north, 1.0)
        return self._pointing(LVecBase3(*self._axes.to_scene(front)), LVecBase3(*self._axes.to_scene(top)))

    def _pointing(self, front: LVecBase3, top: LVecBase3) -> LVecBase3:
        """Return the angles with which the model's front and top point some ways."""
        own, result = basis(self._front, self._axes.up), LVecBase3()
        own.transpose_in_place()
        decompose_matrix(own * basis(front, top), LVecBase3(), LVecBase3(), result)
        return result
