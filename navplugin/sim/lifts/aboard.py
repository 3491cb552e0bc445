"""Lets a body walk about in a cabin that is under way, on a grid in the cabin's own frame."""

import functools

from navplugin._kernels import GridView, slide_disc
from navplugin.errors import Xyz
from navplugin.grid.live import LiveGrid
from navplugin.layout.layout import Layout
from navplugin.layout.lifts import crates_in
from navplugin.layout.motion import Motion
from navplugin.layout.outlines import Outline
from navplugin.sim.lifts.cabins import Cabin, Cabins
from navplugin.sim.records import Record


@functools.lru_cache(16)
def _view_of(outline: Outline, crates: tuple[Outline, ...], cell_size: float) -> GridView:
    layout = Layout(cell_size)
    layout.add_room("cabin", outline)
    for number, crate in enumerate(crates):
        layout.add_obstacle(f"crate {number}", crate)
    return LiveGrid(layout).view()


def slide_aboard(cabins: Cabins, cabin: Cabin, body: Record, end: Xyz) -> Xyz:
    """Return where a body gets to on its way to a point, within the walls and round all else aboard."""
    frame, position = Motion(*cabin.lift.offset), cabins.registry.position
    local, headroom = frame.undone().of_point, cabins.store.headroom
    riders = [agent for each in cabins.crossings.riders.values() for agent in each]
    others = [
        (*local(position(each)), each.radius) for each in (*riders, *cabin.bodies) if each is not body and each.row >= 0
    ]
    discs = [(x, y, 0.0, radius) for x, y, z, radius in others if abs(z) < headroom / 2]
    home = Motion(*cabin.lift.stops[cabin.lift.stop]).undone()
    crates = tuple(map(home.of_outline, crates_in(cabins.store, cabin.lift)))
    view = _view_of(cabin.lift.outline, crates, cabins.store.cell_size).avoiding(discs)
    return frame.of_point(slide_disc(view, (*local(position(body))[:2], 0.0), (*local(end)[:2], 0.0), body.radius))
