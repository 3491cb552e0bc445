"""Parts of the layout that follow NodePaths."""

import math
from collections.abc import Callable

from navplugin._kernels import dist, hypot
from navplugin.errors import NavError
from navplugin.layout.layout import Layout, store_of
from navplugin.layout.motion import Motion
from navplugin.layout.parts import Obstacle, Part
from navplugin.panda.node_links import NodeLink
from navplugin.panda.solids import NodeSolid

STILL_CELLS = 0.01  # a part follows once any of it is this far behind; less is rounding, or a body at rest trembling


def pose_of(link: NodeLink) -> Motion:
    """Return where a node is and which way it faces. Floors, doors, areas and links stay level."""
    x, y, z = link.position()
    return Motion(x, y, z, link.heading())


class NodePose:
    """Moves and turns a part as its node has done since the part last followed it."""

    def __init__(self, layout: Layout, part: Part, link: NodeLink, still: float) -> None:
        self.link, self._layout, self._part, self._still, self._pose = link, layout, part, still, pose_of(link)

    def follow(self) -> None:
        """Move the part, unless it is near enough to where it should be."""
        before, pose = self._pose, pose_of(self.link)
        if pose == before:
            return
        shift = pose.x - before.x, pose.y - before.y, pose.z - before.z
        turn, bounds = (pose.turn - before.turn + 180) % 360 - 180, store_of(self._layout).bounds_of(self._part)
        reach = max(dist(before[:2], corner) for corner in bounds.corners()) if bounds else 0.0
        if not hypot(*shift) + abs(math.radians(turn)) * reach < self._still:
            self._layout.move(self._part, shift, turn=turn, about=before[:2])
            self._pose = pose


class Attachments:
    """Moves parts after their nodes."""

    def __init__(self, layout: Layout) -> None:
        self._layout, self._store = layout, store_of(layout)
        self._attached: dict[Part, NodePose | NodeSolid] = {}

    def add(self, part: Part, link: NodeLink, *, is_measured: bool = False) -> Callable[[], None]:
        """Attach a part, in place of any node that it followed. Return a function that ends this."""
        still = STILL_CELLS * self._store.cell_size
        attachment = self._attached[part] = (
            NodeSolid(self._store, part, link, still, is_measured)
            if isinstance(part, Obstacle)
            else NodePose(self._layout, part, link, still)
        )
        self._store.pinned.add(part)

        def detach() -> None:
            if self._attached.get(part) is attachment:
                self._detach(part)

        return detach

    def clear(self) -> None:
        """Leave every part where it is."""
        for part in list(self._attached):
            self._detach(part)

    def follow(self) -> None:
        """Bring the parts up to date. One that cannot follow its node is left where it is, with an error."""
        for part, attachment in list(self._attached.items()):
            if self._store.parts.get(part.name) is not part:
                self._detach(part)
            elif attachment.link.is_gone():
                self._layout.remove(part)
            else:
                try:
                    attachment.follow()
                except NavError:
                    self._detach(part)
                    raise

    def _detach(self, part: Part) -> None:
        del self._attached[part]
        self._store.pinned.discard(part)
