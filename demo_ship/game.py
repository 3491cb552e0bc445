"""The rules: find the crew, lead them to the escape pod, and hold out there until it launches."""

import enum
import itertools
import math
from collections import Counter
from dataclasses import dataclass

from direct.showbase.ShowBase import ShowBase
from panda3d.core import NodePath

from demo_ship import player
from demo_ship.builder import Builder
from demo_ship.crew import Crewmate, Plight
from demo_ship.docks import Docks
from demo_ship.geometry import Point, Xyz, direction, moved
from demo_ship.monsters import Monster, Mood, Prey
from demo_ship.placement import Placement
from demo_ship.ship import Ship, centre
from demo_ship.swarm import Swarm
from navplugin import Door, Event, EventKind, Lift, NavError, NavPlugin, Obstacle, Room, Settings

CREW = ("Ada", "Bo", "Cyd", "Dee", "Eli", "Fay")
CREW_NEEDED = 4
SHIELDS = 3
WAKE_TIME = 10.0  # seconds for which the monsters sleep on, once the player has left the pod
LAUNCH_TIME = 12.0  # seconds of alarm, in which every monster hunts the player
GRACE_TIME = 3.0  # seconds after a hit in which there is no other
BLAST_RANGE = 6.0  # metres within which a shield that breaks frightens monsters
THINK_TIME = 0.15  # seconds between looks, for monsters and crew
STEP_TIME = 0.75  # seconds between a runner's noises
STEP_CARRY, LURE_CARRY = 9.0, 24.0  # metres of walking distance at which each noise dies away
LURE_RANGE, LURE_TIME = 10.0, 5.0  # metres that one can be thrown, and seconds until the next can be
ARM_REACH = 2.8  # metres within which the player works a door or lifts a crate: enough to shut a door at a run
CRATE_THROWS = (1.45, 1.9, 2.4)  # metres behind the player at which a dropped crate may land, best first
CRATES_CARRIED = 3
MAX_DT = 0.25  # seconds: the world drops the rest of a longer frame, so the player must too

# Sent to Panda3D's messenger, for whoever draws the game.
NEWS = "ship-news"  # with a line of text
NOISE = "ship-noise"  # with the place, and how far it carries
HIT = "ship-hit"
TIDINGS = {Plight.FOLLOWING: "{} follows you", Plight.SAVED: "{} is aboard", Plight.LOST: "{} is lost"}


class Ending(enum.Enum):
    """How a game ended."""

    ESCAPED = "escaped"
    KILLED = "killed"
    CREW_LOST = "too few of the crew are left"


@dataclass(frozen=True)
class Lure:
    """A noisemaker that has been thrown."""

    start: Xyz
    end: Xyz
    time: float


class Game:
    """A game in progress. It draws nothing and reads no keys."""

    def __init__(self, base: ShowBase, ship: Ship, settings: Settings) -> None:
        self.ship, self.seed, self._messenger = ship, settings.seed, base.messenger
        self.root = base.render.attach_new_node("ship")
        self.nav = NavPlugin(base, ship.layout, root=self.root, settings=settings)
        self.world = self.nav.world
        self.shields, self.crates, self.tally = SHIELDS, CRATES_CARRIED, Counter[str]()
        self.ending: Ending | None = None
        self.wake_at: float | None = None
        self.launch_at: float | None = None
        self.lure: Lure | None = None
        self.is_harmless = False  # while building, say: nobody is hurt, and the game does not end
        self.is_drill = False  # every monster hunts the player
        self.hit_at = self._think_at = self._step_at = -math.inf

        self._places = Placement(ship, self.world, self.seed)
        self.player = player.Player(self.nav, self.root.attach_new_node("player"), self._places.spot_in(ship.pod))
        self.builder, self.swarm = Builder(ship, self.world, self.player), Swarm(self.nav, self.root, ship, self.seed)
        self.docks, self._updated_at, self._crawlers = Docks(ship, self.player), self.world.time, set[Monster]()
        self.monsters, self.crew = self._populate()
        self.nav.on(EventKind.DOOR_OPENED, self._on_opened)
        self.nav.on(EventKind.LINK_ENTERED, lambda _: self.tally.update(["lift rides"]))
        self.nav.on(EventKind.FLOOR_LOST, self._on_floor_lost)

    def update(self, wish: Point, is_sneaking: bool, dt: float) -> None:
        """Play the game's part of a frame. The plugin moves everyone but the player by itself."""
        now = self.world.time
        self.player.update((0, 0) if self.ending else wish, is_sneaking, min(dt, MAX_DT))
        self.swarm.update()
        if self.docks.update(dt):
            self.settle_in()
        for mate in () if self.is_harmless or self.ending else self.crew:
            mate.time_left -= now - self._updated_at
        self._updated_at = now
        if self.player.is_running and now >= self._step_at:
            self._step_at = now + STEP_TIME
            self._make_noise(self.player.position, STEP_CARRY)
        if now >= self._think_at:
            self._think_at = now + THINK_TIME
            self._think()
        for monster in self.monsters:
            if monster.prey and not self.ending and monster.can_strike(monster.prey):
                self._strike(monster)

    @property
    def is_quiet(self) -> bool:
        """Whether the monsters are still asleep."""
        return any(monster.mood is Mood.ASLEEP for monster in self.monsters)

    def wake(self) -> None:
        """Send the monsters that sleep on their beats."""
        for monster in self.monsters:
            if monster.mood is Mood.ASLEEP:
                monster.patrol()

    def count(self, *plights: Plight) -> int:
        """Return how many of the crew are in some plights."""
        return sum(mate.plight in plights for mate in self.crew)

    def within_reach(self) -> Lift | Door | Obstacle | None:
        """Return what `use` would use."""
        here = self.player.position
        near = [each for each in (self.ship.door_near(here, ARM_REACH), self.ship.crate_near(here, ARM_REACH)) if each]
        nearest = min(near, key=lambda part: math.dist(centre(part), here), default=None)
        return self.player.lift_here(self.ship.lifts) or nearest

    def use(self) -> None:
        """Call the lift, work the door or lift the crate that is nearest."""
        match self.within_reach():
            case Lift() as lift:
                self.player.call(lift)
            case Door() as door:
                self.work_door(door)
            case Obstacle() as crate:
                with self.ship.edit() as layout:
                    layout.remove(crate)
                self.crates += 1

    def work_door(self, door: Door) -> None:
        """Shut an open door, or open a shut one."""
        if door.is_open:
            door.close()
            self.tally["doors shut"] += 1
        else:
            door.open()

    def drop_crate(self) -> None:
        """Drop a crate in the player's wake, or raise NavError to say why not."""
        hero = self.player
        places = [(*moved(hero.position[:2], hero.facing, -throw), hero.deck) for throw in CRATE_THROWS]
        if not self.crates or hero.is_riding:
            raise NavError("You have no crate to drop")
        self.builder.add_crate(next(filter(self.builder.fits_crate, places), places[0]))
        self.crates -= 1

    def throw_lure(self, towards: Point) -> None:
        """Throw a noisemaker, which falls at the first wall in its way; or raise NavError to say why not."""
        if self.player.is_riding or (self.lure and self.world.time < self.lure.time + LURE_TIME):
            raise NavError("The next lure is not ready")
        here = self.player.position
        distance = min(math.dist(here[:2], towards), LURE_RANGE)
        aim = (*moved(here[:2], direction(here[:2], towards), distance), here[2])
        hit = self.world.raycast(here, aim, radius=0.25)
        self.lure = Lure(here, hit.point if hit else aim, self.world.time)
        self._make_noise(self.lure.end, LURE_CARRY)

    def settle_in(self) -> None:
        """After the ship has changed, keep the player on its floor, and monsters' beats to rooms that it has."""
        deck = self.ship.decks.get(self.player.deck)
        is_carried = self.player.is_riding or self.docks.annex_at(self.player.position)
        if not (is_carried or (deck and deck.has_floor_at(self.player.position[:2]))):
            self.player.put(self._places.spot_in(self.ship.pod))
        for monster in self.monsters:
            if not all(map(self.ship.layout.room_at, monster.beat)):
                self._give_beat(monster)

    def close(self) -> None:
        """Stop the plugin and its worker, and empty the scene."""
        self.nav.destroy()
        self.root.remove_node()

    def _think(self) -> None:
        if self.ending:
            for monster in self.monsters:
                monster.think([])
            return
        if self.is_quiet:
            self._count_down()
        awake = [monster for monster in self.monsters if monster.mood is not Mood.ASLEEP]
        is_wanted = (self.is_drill or self.launch_at) and not self.player.is_riding
        prey: list[Prey] = [self.player, *(mate for mate in self.crew if mate.is_prey and not self.is_harmless)]
        for monster in awake:
            if is_wanted and monster.mood is not Mood.FRIGHTENED:
                monster.hunt(self.player)
            else:
                is_flanking = monster.breed.flanks and monster.prey is self.player  # so it passes the crew by
                monster.think([self.player] if is_flanking else prey)
                monster.call(awake, self.player)
        for mate in [mate for mate in self.crew if not mate.is_gone]:
            before = mate.plight
            mate.think(self.player, awake, self.ship.pod)
            if mate.plight is not before and mate.plight in TIDINGS:
                self._messenger.send(NEWS, [TIDINGS[mate.plight].format(mate.name)])
        crawlers = {each for each in awake if each.breed.height and self.ship.is_in_duct(each.agent.position)}
        self.tally["duct crawls"] += len(crawlers - self._crawlers)
        self._crawlers = crawlers
        if not self.is_harmless:
            self._judge()

    def _count_down(self) -> None:
        if self.wake_at is None and not self._is_in_pod():
            self.wake_at = self.world.time + WAKE_TIME
        if self.is_drill or self.launch_at or (self.wake_at and self.world.time >= self.wake_at):
            self.wake()
            self._messenger.send(NEWS, ["The monsters are awake"])

    def _is_in_pod(self) -> bool:
        return self.ship.layout.room_at(self.player.position) is self.ship.pod

    def _judge(self) -> None:
        is_in_pod = self._is_in_pod()
        if len(self.crew) - self.count(Plight.LOST) < CREW_NEEDED:
            self.ending = Ending.CREW_LOST
        elif self.launch_at is None:
            if is_in_pod and self.count(Plight.SAVED) >= CREW_NEEDED:
                self.launch_at = self.world.time + LAUNCH_TIME
        elif is_in_pod and self.world.time >= self.launch_at:
            self.ending = Ending.ESCAPED

    def _make_noise(self, source: Xyz, carry: float) -> None:
        noise = self.world.noise(source, carry)
        for monster in self.monsters:
            monster.hear(noise, source)
        self._messenger.send(NOISE, [source, carry])

    def _strike(self, monster: Monster) -> None:
        if isinstance(prey := monster.prey, Crewmate) and prey.is_prey and not self.is_harmless:
            prey.cocoon()
            monster.frighten(prey)  # it slinks off, so that a rescue is possible
            self.tally["crew caught"] += 1
            self._messenger.send(NEWS, [f"{prey.name} is cocooned: free them"])
        elif prey is self.player:
            self._take_hit()

    def _take_hit(self) -> None:
        for monster in self.monsters:
            if math.dist(monster.agent.position, self.player.position) < BLAST_RANGE:
                monster.frighten(self.player)
        if self.world.time > self.hit_at + GRACE_TIME:
            self.hit_at = self.world.time
            self.tally["hits"] += 1
            self.shields -= not self.is_harmless
            self.ending = None if self.shields else Ending.KILLED
            self._messenger.send(HIT)

    def _on_opened(self, event: Event) -> None:
        if self._monster_of(event):
            self.tally["doors pried"] += 1

    def _on_floor_lost(self, event: Event) -> None:
        event.agent.teleport(self._places.refuge(event.agent.position[2], self.player.position))
        if monster := self._monster_of(event):
            self._give_beat(monster)

    def _give_beat(self, monster: Monster) -> None:
        monster.beat = self._places.beat(monster.breed, monster.agent.position[2])
        if monster.mood is Mood.PATROLLING:
            monster.patrol()

    def _monster_of(self, event: Event) -> Monster | None:
        return next((monster for monster in self.monsters if monster.agent is event.agent), None)

    def _populate(self) -> tuple[list[Monster], list[Crewmate]]:
        lairs, cabins = self._places.starts(self.player.position)
        monsters = [
            Monster(self.nav, self._node_in(room, breed.name), breed, self._places.beat(breed, room.z))
            for breed, room in lairs
        ]
        places = zip(CREW, itertools.cycle(cabins))
        return monsters, [Crewmate(self.nav, self._node_in(room, name), name) for name, room in places]

    def _node_in(self, room: Room, name: str) -> NodePath:
        node = self.root.attach_new_node(name)
        node.set_pos(*self._places.spot_in(room))
        return node
