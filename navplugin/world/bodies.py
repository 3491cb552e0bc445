"""Bodies: discs that the game moves."""

from navplugin._kernels import discs_near, dist, slide_disc
from navplugin.errors import PointLike, Xyz, point
from navplugin.grid.live import body_filter
from navplugin.sim.lifts.aboard import slide_aboard
from navplugin.world.handles import Handle


class Body(Handle):
    """A disc that the game moves, such as the player. Agents never push it, and go round it. Only a lift carries it."""

    @property
    def position(self) -> Xyz:
        """Where it is. Set this to move it."""
        return self._sim.table.position(self._row())

    @position.setter
    def position(self, position: PointLike) -> None:
        self._displace(position)

    def slide_to(self, end: PointLike, *, height: float | None = None) -> Xyz:
        """Move it towards a point, sliding along walls and round agents and bodies; and return where it gets to.

        Ceilings stop it as they do an agent of that `height`. No area does.
        """
        here = self.position
        view = self._sim.grid.view(body_filter(height, None))
        there = point("the end", self._resolver.in_layout(end), here[2])
        if self._sim.cabins.by_lift and (cabin := self._sim.cabins.carrier_of(self._record)):
            self.position = where = slide_aboard(self._sim.cabins, cabin, self._record, there)
            return where
        others = discs_near(self._sim.table, self._row(), here, dist(here[:2], there[:2]) + self.radius)
        self.position = where = slide_disc(view.avoiding(others), here, there, self.radius)
        return where

    def _displace(self, position: PointLike) -> None:
        self._sim.table.put(self._row(), self._resolver.body_position(position, self.radius))
