"""Parts of the layout that follow NodePaths."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from navplugin._kernels import dist, hypot
from navplugin.errors import MAX_MAGNITUDE, NavError, number
from navplugin.layout.layout import Layout, store_of
from navplugin.layout.motion import Motion
from navplugin.layout.parts import Obstacle, Part, called
from navplugin.panda.node_links import NodeLink
from navplugin.panda.solids import NodeSolid

STILL_CELLS = 0.01  # a part follows once any of it is this far behind; less is rounding, or a body at rest trembling


def pose_of(link: NodeLink) -> Motion:
    """Return where a node is and which way it faces. Floors, doors, areas and links stay level."""
    x, y, z = link.position()
    return Motion(x, y, z, link.heading())


@dataclass(eq=False)
class Attachment:
    """A node, and its pose when its part last followed it."""

    link: NodeLink
    pose: Motion
    solid: NodeSolid | None  # of an obstacle


class Attachments:
    """Moves parts after their nodes."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._attached: dict[Part, Attachment] = {}

    def add(self, part: Part, link: NodeLink, *, is_measured: bool = False) -> Callable[[], None]:
        """Attach a part, in place of any node that it followed. Return a function that ends this."""
        still = STILL_CELLS * self._layout.cell_size
        solid = NodeSolid(part, link, still, is_measured) if isinstance(part, Obstacle) else None
        attachment = self._attached[part] = Attachment(link, pose_of(link), solid)
        store_of(self._layout).pinned.add(part)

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
            if store_of(self._layout).parts.get(part.name) is not part:
                self._detach(part)
            elif attachment.link.is_gone():
                self._layout.remove(part)
            else:
                try:
                    self._follow(part, attachment)
                except NavError:
                    self._detach(part)
                    raise

    def _detach(self, part: Part) -> None:
        del self._attached[part]
        store_of(self._layout).pinned.discard(part)

    def _follow(self, part: Part, attachment: Attachment) -> None:
        if attachment.solid and isinstance(part, Obstacle):
            if shape := attachment.solid.follow(part):
                if abs(shape.z) > MAX_MAGNITUDE:
                    number(f"z of {called(part)}", shape.z)
                store_of(self._layout).reshape(part, {"outline": shape.outline, "z": shape.z, "height": shape.height})
        elif (pose := pose_of(attachment.link)) != attachment.pose:
            self._move(part, attachment, pose)

    def _move(self, part: Part, attachment: Attachment, pose: Motion) -> None:
        before = attachment.pose
        shift, turn = (
            [b - a for a, b in zip(before[:3], pose[:3], strict=True)],
            (pose.turn - before.turn + 180) % 360 - 180,
        )
        bounds = store_of(self._layout).bounds_of(part)
        reach = max(dist(before[:2], (x, y)) for x in bounds[::2] for y in bounds[1::2]) if bounds else 0.0
        if not hypot(*shift) + abs(math.radians(turn)) * reach < STILL_CELLS * self._layout.cell_size:
            self._layout.move(part, shift, turn=turn, about=before[:2])
            attachment.pose = pose
