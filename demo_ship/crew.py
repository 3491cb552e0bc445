"""The crew, who flee and hide until the player finds them. They are a team of their own, in the same corridors."""

import enum
import math
from collections.abc import Sequence

from panda3d.core import NodePath

from demo_ship.geometry import Xyz
from demo_ship.monsters import Monster
from demo_ship.player import Player
from demo_ship.ship import DOOR_KEY, LIFT_KEY, centre
from navplugin import NavPlugin, Room

TEAM = "crew"
RADIUS = 0.28  # metres
WALK_SPEED, RUN_SPEED = 1.2, 4.4  # metres a second
NERVE = 7.5  # metres: a monster in sight this near sets them running
SAFE_DISTANCE = 11.0  # metres
FLEE_TIME, HIDE_TIME = 3.0, 10.0  # seconds
COCOON_TIME = 75.0  # seconds in which the player can still free them
HAIL = 2.2  # metres within which the player frees them, or has them follow
RESPITE = 3.0  # seconds after that in which monsters leave them alone
HEEL = 1.3  # metres behind the player
HATCH = 1.2  # metres from the middle of the pod's room, within which they are aboard


class Plight(enum.Enum):
    """How one of the crew is faring."""

    WAITING = enum.auto()
    FLEEING = enum.auto()
    HIDING = enum.auto()
    FOLLOWING = enum.auto()
    BOARDING = enum.auto()
    COCOONED = enum.auto()
    SAVED = enum.auto()
    LOST = enum.auto()


STRAYING = (Plight.WAITING, Plight.FLEEING, Plight.HIDING)


class Crewmate:
    """One of the crew."""

    radius = RADIUS

    def __init__(self, nav: NavPlugin, node: NodePath, name: str) -> None:
        self.node, self.name, self._world = node, name, nav.world
        self.agent = nav.add_agent(node, RADIUS, RUN_SPEED, TEAM, (DOOR_KEY, LIFT_KEY), turn_rate=720)
        self._safe_until = -math.inf
        self.time_left = 0.0  # seconds, in a cocoon. The game counts them down
        self._wait()

    @property
    def position(self) -> Xyz:
        """Where their feet are, or last were."""
        x, y, z = self.node.get_pos()
        return x, y, z

    @property
    def is_gone(self) -> bool:
        """Whether they have left the ship, one way or the other."""
        return self.plight in (Plight.SAVED, Plight.LOST)

    @property
    def is_prey(self) -> bool:
        """Whether monsters want them."""
        return not self.is_gone and self.plight is not Plight.COCOONED and self._world.time > self._safe_until

    def think(self, player: Player, monsters: Sequence[Monster], pod: Room) -> None:
        """Look about, and change their plight if it is time to."""
        is_due = self._world.time > self._until
        if self.plight is Plight.BOARDING:
            if math.dist(self.position, centre(pod)) < HATCH or (self.agent.order is None and self.agent.room is pod):
                self._leave(Plight.SAVED)
            elif self.agent.order is None:
                self._wait()
        elif self.plight is not Plight.COCOONED and self._is_near(pod, player):
            self._become(Plight.BOARDING)
            self.agent.go_to(pod)
        elif self.plight is not Plight.FOLLOWING and self._sees(player.position, HAIL):
            self._become(Plight.FOLLOWING)
            self._safe_until = self._world.time + RESPITE
            self.agent.follow(player.body, distance=HEEL)
        elif self.plight is Plight.COCOONED and self.time_left <= 0:
            self._leave(Plight.LOST)
        elif self.plight in STRAYING:
            self._keep_safe(monsters, is_due)

    def cocoon(self) -> None:
        """Be caught."""
        self._become(Plight.COCOONED)
        self.time_left = COCOON_TIME
        self.agent.stop()
        self.agent.pause()  # or they would make way for the others

    def _keep_safe(self, monsters: Sequence[Monster], is_due: bool) -> None:
        threats = [monster.agent for monster in monsters if self._sees(monster.agent.position, NERVE)]
        if threats and (self.plight is not Plight.FLEEING or is_due):
            self._become(Plight.FLEEING, FLEE_TIME)
            self.agent.flee(threats, distance=SAFE_DISTANCE)
        elif is_due and self.plight is Plight.FLEEING:
            self._become(Plight.HIDING, HIDE_TIME)
            nearest = min((monster.agent.position for monster in monsters), key=self._distance_to)
            self.agent.go_to(self._world.hiding_spot(self.position, nearest, radius=RADIUS, within=8) or self.position)
        elif is_due:
            self._wait()

    def _wait(self) -> None:
        self._become(Plight.WAITING)
        self.agent.wander(within=3, wait=2.5)

    def _leave(self, plight: Plight) -> None:
        self.plight = plight
        self.agent.remove()

    def _become(self, plight: Plight, seconds: float = math.inf) -> None:
        self.plight, self._until = plight, self._world.time + seconds
        self.agent.speed = WALK_SPEED if plight is Plight.WAITING else RUN_SPEED
        self.agent.resume()

    def _is_near(self, pod: Room, player: Player) -> bool:
        """Say whether they are in the pod's room, or following a player who is."""
        leader = player.position if self.plight is Plight.FOLLOWING else self.position
        return self._world.layout.room_at(leader) is pod

    def _sees(self, place: Xyz, reach: float) -> bool:
        return (
            self._distance_to(place) < reach and not self.agent.crossing and self._world.can_see(self.position, place)
        )

    def _distance_to(self, place: Xyz) -> float:
        return math.dist(self.position, place)
