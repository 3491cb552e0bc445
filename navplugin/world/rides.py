"""Takes agents, their routes and their goals along with floors that the game moves."""

from typing import TYPE_CHECKING

from navplugin._kernels import MovingFloorControls, PursuitControls
from navplugin.errors import Xyz
from navplugin.layout.moving_floors import FloorContact, FloorMove
from navplugin.world.places import goal_of

if TYPE_CHECKING:
    from navplugin.world.world import World


def take_along(world: "World", ride: FloorMove) -> None:
    """Move whoever stood on the floors. The edit that comes with a ride then finds any route that it has cut."""
    controls, motion = MovingFloorControls(world._table), ride.motion

    def takes(contact: FloorContact, p: Xyz) -> bool:
        return ride.is_near(p) and ride.takes(contact, p, world.layout._store.floors_under(p, ride.headroom))

    for row in controls.rows_in(ride.reach):
        agent = world._agent(row)
        crossing, traveller = agent._crossing, agent._traveller
        is_aboard = world._queues.crossings.carry(crossing, ride) if crossing else takes(agent._contact, agent.position)
        if is_aboard:
            controls.carry(row, motion[:3], motion.turn, motion.rotation())
            controls.set_waypoints(row, list(map(ride.of_point, controls.waypoints(row))))
        goal_goes = traveller.goal is not None and takes(agent._goal_contact, traveller.goal)
        world._router.carry(traveller, ride, is_aboard, goal_goes)
    for body in (each for each in world.bodies if each._chasers):  # the game moves those along itself
        track = PursuitControls(world._table, body._row)
        track.set_last_seen(ride.of_point(track.last_seen()))
    world._roster.carry(ride)


def follow_places(world: "World") -> None:
    """Redirect those who were sent to a room or an area that is no longer round their goal."""
    for traveller in list(world._router.sent_to_places):
        goal = traveller.destination
        place = goal.within if goal else None
        if goal and place and world.layout._store.parts.get(place.name) is place and not goal.is_met_at(goal.point):
            world._router.redirect(traveller, goal_of(place, world.layout, world._grid.view(), traveller.radius, 0.0))
