"""The debug overlay. It only reads, and nothing imports it until it is switched on."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from direct.task import Task
from panda3d.core import LMatrix4, ModelNode, NodePath, TransparencyAttrib

from navplugin.baking.marks import IGNORE, TAG
from navplugin.errors import NavError, listed, number, shown, truth
from navplugin.grid.live import PLAIN
from navplugin.panda.overlay.agents import RESERVATION, ROUTE_LEGEND, draw_reservations, draw_routes, draw_trails
from navplugin.panda.overlay.grid import GRID_LEGEND, GridLayer
from navplugin.panda.overlay.pen import Heights, Pen, blank_node
from navplugin.panda.overlay.reasons import REASON_LEGEND, ReasonLayer
from navplugin.panda.overlay.screen import Legend, Screen
from navplugin.panda.overlay.searches import FRONTIER_LEGEND, SPLICE_LEGEND, TRAIL, FrontierLayer, SpliceLayer
from navplugin.panda.quads import Colour
from navplugin.sim.records import AgentRecord
from navplugin.sim.simulation import Simulation
from navplugin.world.handles import Resolver

LEGENDS: dict[str, dict[str, Colour]] = {  # by layer, from the lowest
    "grid": GRID_LEGEND,
    "reservations": {"reservation": RESERVATION},
    "frontier": FRONTIER_LEGEND,
    "routes": ROUTE_LEGEND,
    "trails": {"trail": TRAIL},
    "splices": SPLICE_LEGEND,
    "labels": REASON_LEGEND,
}
AGENT_LINES = {"reservations": draw_reservations, "routes": draw_routes, "trails": draw_trails}
TASK_SORT = 49  # after the step and whatever moves the camera; before the frame is drawn (50)
LIFT_HEADROOMS = 0.025  # it floats this far over the floor
OVERRIDE = 1000  # its render state outranks whatever the game sets above it
MANY_AGENTS = 60  # with more, lines are a pixel wide,
AGENTS_PER_FRAME = 120  # and for each so many, a frame more passes before a layer is drawn again
MAX_LISTED = 1_000_000


class Options(NamedTuple):
    """What is to be shown."""

    layers: tuple[str, ...]
    agents: tuple[AgentRecord, ...] | None
    heights: Heights
    see_through: bool
    legend: bool

    @property
    def colours(self) -> dict[str, Colour]:
        """The colours of its layers, by what they mean."""
        return {name: colour for layer in self.layers for name, colour in LEGENDS[layer].items()}


def checked_options(
    resolver: Resolver, layers: Sequence[str], agents: Any, heights: Any, see_through: bool, legend: bool
) -> Options:
    """Return the arguments of `show_overlay` as options."""
    for layer in layers:
        if not isinstance(layer, str) or layer not in LEGENDS:
            raise NavError(f"there is no overlay layer {shown(layer)}; the layers are {', '.join(LEGENDS)}")
    given = [] if agents is None else listed("agents", agents, MAX_LISTED)
    chosen = [resolver.agent_record_of(each, "agents must be agents of this plugin's world") for each in given]
    ends = Heights() if heights is None else listed("heights", heights, MAX_LISTED)
    ends = [end if isinstance(end, float) and math.isinf(end) else number("each of heights", end) for end in ends]
    if len(ends) != 2 or ends[0] > ends[1]:
        raise NavError(f"heights must be the lowest and the highest to show, as in (-1, 1), not {shown(heights)}")
    in_order = tuple(layer for layer in LEGENDS if layer in layers or not layers)
    unique = None if agents is None else tuple(dict.fromkeys(chosen))
    return Options(in_order, unique, Heights(*ends), truth("see_through", see_through), truth("legend", legend))


class Overlay:
    """Draws a world under the node that its layout is relative to, once a frame."""

    def __init__(self, base: Any, sim: Simulation, root: NodePath, axes: LMatrix4) -> None:
        frame = root.attach_new_node(ModelNode("navplugin-overlay"))
        frame.node().set_preserve_transform(ModelNode.PT_no_touch)  # the game may flatten its root
        frame.set_mat(axes)
        self.options = Options((), None, Heights(), False, False)
        self._sim, self._frame, self._screen = sim, frame, Screen(base)
        self._node = plain_node(frame, LIFT_HEADROOMS * sim.layout.headroom)
        self._sheets = {layer: blank_node(self._node, layer) for layer in LEGENDS if layer != "grid"}
        for order, sheet in enumerate(self._sheets.values(), 1):
            sheet.set_bin("fixed", order, OVERRIDE + 1)
        self._grid: GridLayer | None = None
        self._legend: Legend | None = None
        self._recorders: dict[str, FrontierLayer | SpliceLayer | ReasonLayer] = {}
        self._rows: frozenset[int] | None = None  # of the chosen agents
        self._frames, self._gamma = 0, 1.0
        self._task = base.taskMgr.add(self._update, "navplugin-overlay", sort=TASK_SORT)

    def show(self, options: Options) -> None:
        """Change what is shown. A layer that stays keeps what it has recorded."""
        former, gamma = self.options, self._gamma
        self.options, self._gamma = options, self._screen.gamma()
        if self._grid and ("grid" not in options.layers or (options.heights, self._gamma) != (former.heights, gamma)):
            self._grid.node.remove_node()
            self._grid = None
        if "grid" in options.layers and not self._grid:
            self._grid = GridLayer(self._sim, self._node, options.heights, self._gamma)
        makers: dict[str, Callable[[], FrontierLayer | SpliceLayer | ReasonLayer]] = {
            "frontier": lambda: FrontierLayer(self._sim, self._is_shown),
            "splices": lambda: SpliceLayer(self._sim, self._is_shown),
            "labels": lambda: ReasonLayer(self._sim, self._screen),
        }
        for layer in set(former.layers) - set(options.layers):
            if layer in self._recorders:
                self._recorders.pop(layer).close()
            if layer in self._sheets:
                Pen(options.heights).put_on(self._sheets[layer])
        added = set(options.layers) - set(former.layers)
        self._recorders |= {layer: make() for layer, make in makers.items() if layer in added}
        if self._legend:
            self._legend.node.remove_node()
        self._legend = Legend(self._screen, options.colours) if options.legend else None
        self._node.set_depth_test(not options.see_through, OVERRIDE)
        self._chosen_agents()

    def destroy(self) -> None:
        """Stop recording, and remove the task and the nodes."""
        self._task.remove()
        for recorder in self._recorders.values():
            recorder.close()
        self._frame.remove_node()
        self._screen.node.remove_node()

    def _is_shown(self, row: int, z: float) -> bool:
        """Say whether an agent is among the chosen, and a height among those shown. Any thread may ask."""
        rows, (low, high) = self._rows, self.options.heights
        return (rows is None or row in rows) and low <= z <= high

    def _chosen_agents(self) -> list[AgentRecord]:
        if self.options.agents is None:
            self._rows = None
            return self._sim.registry.agents()
        agents = [agent for agent in self.options.agents if agent.row >= 0]
        self._rows = frozenset(agent.row for agent in agents)
        return agents

    def _update(self, _task: Any) -> int:
        agents, heights, reasons = self._chosen_agents(), self.options.heights, self._recorders.get("labels")
        self._frames, view_height = self._frames + 1, self._screen.view_height(self._frame)
        if self._grid:
            self._grid.update(agents[0].query_filter if self.options.agents is not None and agents else PLAIN)
        if isinstance(reasons, ReasonLayer):
            reasons.ask(agents)
        for turn, layer in enumerate(self.options.layers):
            if layer in self._sheets and (self._frames + turn) % (1 + len(agents) // AGENTS_PER_FRAME) == 0:
                is_fine = len(agents) > MANY_AGENTS and layer != "splices"
                pen = Pen(heights, self._gamma, is_fine=is_fine, view_height=view_height)
                if layer in AGENT_LINES:
                    AGENT_LINES[layer](self._sim, agents, pen)
                else:
                    self._recorders[layer].draw(pen)
                pen.put_on(self._sheets[layer])
        if self._screen.fit():
            if isinstance(reasons, ReasonLayer):
                reasons.write(self._frame, heights)
            if self._legend:
                self._legend.update()
        return Task.cont


def plain_node(parent: NodePath, lift: float) -> NodePath:
    """Add a node that shows its own colours whatever the game's lights and shaders, and that a bake leaves out."""
    node = parent.attach_new_node("layers")
    node.set_z(lift)
    node.set_tag(TAG, IGNORE)
    for switch_off in (node.set_light_off, node.set_shader_off, node.set_fog_off, node.set_material_off):
        switch_off(OVERRIDE)
    node.set_texture_off(OVERRIDE)
    node.set_color_scale_off(OVERRIDE)
    node.set_two_sided(True, OVERRIDE)
    node.set_transparency(TransparencyAttrib.M_alpha, OVERRIDE)
    node.set_depth_write(False, OVERRIDE)
    node.set_bin("fixed", 0, OVERRIDE)
    return node
