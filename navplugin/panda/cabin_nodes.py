"""Nodes that follow the cabins of lifts."""

import math
from collections.abc import Callable

from navplugin._kernels import arctan2
from navplugin.layout.motion import Motion
from navplugin.layout.parts import Lift
from navplugin.panda.attachments import pose_of
from navplugin.panda.node_links import NodeLink
from navplugin.sim.simulation import Simulation


class CabinNodes:
    """Each node keeps the pose that it had in its cabin's frame, also when the whole lift is moved or turned."""

    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._bound: dict[NodeLink, tuple[Lift, Motion, Motion]] = {}  # with that pose, and the frame's last

    def add(self, lift: Lift, link: NodeLink) -> Callable[[], None]:
        """Have a node follow a cabin. Return a function that ends this."""
        frame = self._frame_of(lift)
        self._bound[link] = lift, pose_of(link).then(frame.undone()), frame

        def unbind() -> None:
            self._bound.pop(link, None)

        return unbind

    def clear(self) -> None:
        """Leave every node where it is."""
        self._bound.clear()

    def place(self) -> None:
        """Move the nodes of the cabins that have moved, and then those of the bodies in them."""
        cabins = self._sim.cabins
        aboard = [body for cabin in cabins.by_lift.values() for body in cabin.bodies if body.binding and body.row >= 0]
        # Between ticks of lockstep a body stays put, even if its node hangs below the cabin's.
        staying = {body.binding.link: body.binding.link.position() for body in aboard if body not in cabins.shifted}
        for link, (lift, own, last) in list(self._bound.items()):
            if self._sim.store.parts.get(lift.name) is not lift or link.is_gone():
                del self._bound[link]
            elif (frame := self._frame_of(lift)) != last:
                self._bound[link] = lift, own, frame
                link.move(own.then(frame)[:3])
                if frame.turn != last.turn:
                    link.turn_to(own.turn + frame.turn)
        for link, position in staying.items():
            link.move(position)
        for body in cabins.shifted:
            if body.binding and body.row >= 0:
                body.binding.put_node()

    def _frame_of(self, lift: Lift) -> Motion:
        sim, ((ax, ay), (bx, by)) = self._sim, lift.outline[:2]
        x, y, z = sim.cabins.offset_at(lift, sim.shown_share)
        return Motion(ax + x, ay + y, z, math.degrees(arctan2(by - ay, bx - ax)))
