"""Takes agents, their routes and their goals along with floors that the game moves."""

from typing import TYPE_CHECKING

from navplugin._kernels import RideControls
from navplugin.layout.store import Ride

if TYPE_CHECKING:
    from navplugin.world.world import World


def take_along(world: "World", ride: Ride) -> None:
    """Move whoever stood on the floors. The edit that comes with a ride then finds any route that it has cut."""
    controls, motion = RideControls(world._table), ride.motion
    for row in controls.rows_in(ride.bounds):
        agent = world._agent(row)
        crossing = agent._crossing
        is_aboard = world._queues.crossings.carry(crossing, ride) if crossing else ride.carries(agent.position)
        if is_aboard:
            controls.carry(row, motion[:3], motion.turn, motion.rotation())
            controls.set_waypoints(row, list(map(ride.of_point, controls.waypoints(row))))
        world._router.carry(agent._traveller, ride, is_aboard)
