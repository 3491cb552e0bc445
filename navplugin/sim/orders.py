"""Begins, ends and pauses orders, and gives each behaviour its turn."""

import math

from navplugin._kernels import (
    CHASING,
    FOLLOWING,
    HOLDING,
    HUNTING,
    IN_FORMATION,
    NOBODY,
    PursuitControls,
    Reasons,
    discs_near,
)
from navplugin.layout.motion import Motion
from navplugin.layout.moving_floors import FloorContact
from navplugin.sim.behaviours.behaviour import Behaviour, End, HandOver, Walk
from navplugin.sim.behaviours.context import LEG_WORK, LOOK_WORK, PLACE_WORK, TICK_WORK, Context
from navplugin.sim.events import Dispatcher, EventKind
from navplugin.sim.outcomes import Order, OrderKind, Outcome, end_order
from navplugin.sim.places import Anchor, Goal, anchor_of
from navplugin.sim.records import AgentRecord, Pause, Pursuit, Record
from navplugin.sim.registry import Registry
from navplugin.sim.router import Router
from navplugin.sim.soundness import require


class Orders:
    """An order is a walk to a goal, a pursuit of a target, or a behaviour. `behaviours` is all of its own state."""

    def __init__(self, registry: Registry, router: Router, events: Dispatcher, context: Context) -> None:
        self._registry, self._router, self._events, self._context = registry, router, events, context
        self._table, self._clock = registry.table, context.clock
        self.behaviours: dict[AgentRecord, Behaviour] = {}

    def steering(self, record: Record) -> PursuitControls:
        """Return the controls of someone's pursuit and facing."""
        return PursuitControls(self._table, record.row)

    def go_to(self, agent: AgentRecord, goal: Goal, patience: float) -> Order:
        """Replace an agent's order with a walk."""
        order = self._begin(agent, "go_to")
        self._walk(agent, goal, patience)
        self._shelve(agent)
        return order

    def pursue(self, agent: AgentRecord, target: Record, pursuit: Pursuit) -> Order:
        """Replace it with a pursuit. A follower that is told the same again, as a game may every frame, carries on."""
        carries_on = pursuit.kind != "chase" and agent.target is target and agent.pursuit == pursuit
        order = self._begin(agent, pursuit.kind)
        agent.target, agent.pursuit, target.chasers[agent] = target, pursuit, None
        self.measure_pursuit(agent)
        if not carries_on:
            self._run_after(agent, target)
            self._shelve(agent)
        return order

    def measure_pursuit(self, agent: AgentRecord) -> None:
        """Tell the crowd how an agent goes after its target, if it has one. That depends on the radii of both."""
        if agent.target and (pursuit := agent.pursuit):
            is_chase, touch = pursuit.kind == "chase", agent.radius + agent.target.radius
            reach = pursuit.distance if is_chase else max(pursuit.distance - touch, 0.0)
            style = HUNTING if is_chase else IN_FORMATION if pursuit.offset else FOLLOWING
            self.steering(agent).set_style(style, reach, touch + reach, pursuit.offset or (0.0, 0.0), pursuit.flanks)

    def give(self, agent: AgentRecord, behaviour: Behaviour) -> Order:
        """Replace it with a behaviour. A game may do that every frame, so the agent keeps what it can of its walk."""
        old, had_target = self.behaviours.get(agent), agent.target is not None
        order, behaviour.due = self._begin(agent, behaviour.kind), self._clock.ticks
        if not (old and behaviour.takes_over(old)) and (behaviour.style or had_target):
            self._stand(agent)
        if behaviour.style:
            self.steering(agent).set_style(behaviour.style, 0.0, 0.0, (0.0, 0.0), False)
        self.behaviours[agent] = behaviour
        for each in behaviour.watched():
            each.chasers[agent] = None
        if agent.pause:
            agent.pause, behaviour.due = Pause(self._clock.ticks), self._clock.ticks
        return order

    def face(self, agent: AgentRecord, faced: Record | Anchor | None) -> None:
        """Tell an agent what to face, whatever its order."""
        if isinstance(agent.faced, Record):
            del agent.faced.watchers[agent]
        agent.faced = faced
        if isinstance(faced, Record):
            faced.watchers[agent] = None
            self.steering(agent).face(faced.row, None)
        else:
            self.steering(agent).face(NOBODY, faced.point if faced else None)

    def advance(self) -> None:
        """Look at the behaviours that are due, the most overdue first, as far as one tick's work allows."""
        now, context = self._clock.ticks, self._context
        due = [(each.due, agent.row) for agent, each in self.behaviours.items() if each.due <= now and not agent.pause]
        for _, row in sorted(due):
            agent = self._registry.agent_at(row)
            if agent.is_in_cabin:
                continue
            match self.behaviours[agent].advance(context, agent):
                case Walk(goal, patience):
                    self._walk(agent, goal, patience)
                    context.work += LEG_WORK
                case HandOver(goal, patience):
                    del self.behaviours[agent]
                    self._walk(agent, goal, patience)
                    context.work += PLACE_WORK
                case End(None):
                    self._stand(agent)
                case End(Outcome() as outcome):
                    self._end(agent, outcome)
            context.work += LOOK_WORK
            if context.work >= TICK_WORK:
                break
        if due:
            context.end_tick()

    def finish(self, agent: AgentRecord, outcome: Outcome, other: Record | None = None) -> None:
        """End an agent's walk; and its order too, unless that was only a leg of a behaviour that goes on."""
        behaviour = self.behaviours.get(agent)
        if behaviour and outcome not in (Outcome.CANCELLED, Outcome.LOST):
            if not behaviour.is_walking:
                return
            behaviour.is_walking = False
            if behaviour.end_leg(self._context, agent, outcome):
                self._stand(agent, outcome is Outcome.ARRIVED)
                return
        self._end(agent, outcome, other)

    def lose(self, lost: Record) -> None:
        """Have everyone who is after someone, flees from it or faces it do without, since it is to be removed."""
        for agent in list(lost.chasers):
            if (behaviour := self.behaviours.get(agent)) and behaviour.goes_on_without(lost):
                del lost.chasers[agent]
            else:
                self.finish(agent, Outcome.LOST, lost)
        for agent in list(lost.watchers):
            self.face(agent, None)

    def unsettle(self, agent: AgentRecord) -> None:
        """Have an agent's behaviour think again, since it has been moved or stopped."""
        if behaviour := self.behaviours.get(agent):
            behaviour.unsettle(agent.pause.since if agent.pause else self._clock.ticks)  # in a pause, time stands still

    def pause(self, agent: AgentRecord) -> None:
        """Stop an agent dead, and put what it was doing aside."""
        if not agent.pause:
            agent.pause = Pause(self._clock.ticks)
            if not agent.transit:
                self._table.put(agent.row, self._registry.position(agent))
            self._shelve(agent)
            self._registry.equip(agent)

    def resume(self, agent: AgentRecord) -> None:
        """Have a paused agent take its order up again."""
        pause, agent.pause = agent.pause, None
        if pause:
            self._registry.equip(agent)
            self._stand(agent)
            if behaviour := self.behaviours.get(agent):
                behaviour.resume(self._clock.ticks - pause.since)
            elif agent.target:
                self._run_after(agent, agent.target)
            elif agent.order and pause.goal:
                self._walk(agent, self._context.goal_at(agent, pause.goal), pause.patience)

    def will_make_way(self, other: Record, agent: AgentRecord) -> bool:
        """Say whether someone is a team-mate that an agent can count on."""
        is_mate = isinstance(other, AgentRecord) and other.team == agent.team and not other.pause
        return is_mate and not Reasons(self._table, other.row).is_unheeded()

    def anchors(self, agent: AgentRecord) -> list[Anchor]:
        """Return the points that an agent has in mind, which move with their floors."""
        found = behaviour.anchors() if (behaviour := self.behaviours.get(agent)) else []
        if agent.pause or agent.faced:
            found += [each for each in (agent.pause and agent.pause.goal, agent.faced) if isinstance(each, Anchor)]
        return found

    def move_anchor(self, agent: AgentRecord, anchor: Anchor, motion: Motion) -> None:
        """Move one of those with its floor."""
        anchor.point, anchor.beside = motion.of_point(anchor.point), anchor.beside and motion.of_point(anchor.beside)
        if anchor is agent.faced:
            self.face(agent, anchor)

    def restore(self, behaviours: dict[AgentRecord, Behaviour]) -> None:
        """Take the behaviours of a saved game, and check that all who watch another are known to it."""
        self.behaviours, agents, everyone = behaviours, self._registry.agents(), self._registry.by_row.values()
        require(all(each.row >= 0 and each.order and not each.target for each in behaviours), "an order is lost")
        chases = [(agent, agent.target) for agent in agents if agent.target]
        chases += [(agent, other) for agent, each in behaviours.items() for other in each.watched()]
        known = {(agent, each) for each in everyone for agent in each.chasers if agent is not each}
        require(len(chases) == len(known) and set(chases) == known, "a chase is one-sided")
        gazes = {(agent, agent.faced) for agent in agents if isinstance(agent.faced, Record)}
        require(gazes == {(agent, each) for each in everyone for agent in each.watchers}, "a gaze is one-sided")

    def _begin(self, agent: AgentRecord, kind: OrderKind) -> Order:
        self._close(agent, Outcome.CANCELLED)
        agent.order = Order(kind)
        return agent.order

    def _close(self, agent: AgentRecord, outcome: Outcome, blocker: Record | None = None) -> None:
        if agent.order:
            end_order(agent.order, outcome, blocker and blocker.handle)
        behaviour = self.behaviours.pop(agent, None)
        for each in behaviour.watched() if behaviour else [agent.target] if agent.target else []:
            del each.chasers[agent]
        agent.order = agent.target = agent.pursuit = None
        self.steering(agent).drop_order()

    def _end(self, agent: AgentRecord, outcome: Outcome, other: Record | None = None) -> None:
        """End an agent's order, if it has one, and have it stand."""
        if order := agent.order:
            self._close(agent, outcome, other if outcome is Outcome.BLOCKED else None)
            self._stand(agent, outcome is Outcome.ARRIVED)
            if outcome is not Outcome.CANCELLED:
                self._events.post(EventKind[outcome.name], agent, other, order)

    def _walk(self, agent: AgentRecord, goal: Goal, patience: float) -> None:
        agent.goal_contact = FloorContact()
        self._table.begin_order(agent.row, HOLDING, patience, NOBODY)
        self._router.send_to(agent, goal, patience)

    def _run_after(self, agent: AgentRecord, target: Record) -> None:
        self._table.begin_order(agent.row, CHASING, math.inf, target.row)
        self._router.send_after(agent, target.row)

    def _stand(self, agent: AgentRecord, has_arrived: bool = False) -> None:
        """Have an agent stand as an idle one does, whatever becomes of its order."""
        self._router.release(agent)
        self._table.end_order(agent.row, has_arrived)

    def _shelve(self, agent: AgentRecord) -> None:
        """Put aside the walk that an agent has been sent on, if it is paused."""
        if pause := agent.pause:
            behaviour = self.behaviours.get(agent)
            pause.goal = anchor_of(agent.destination) if agent.destination and not behaviour else None
            pause.patience = agent.patience
            if behaviour and behaviour.is_walking:
                behaviour.is_walking, behaviour.due = False, pause.since
                self.unsettle(agent)
            here, headroom = self._registry.position(agent), self._context.layout.headroom
            near = discs_near(self._table, agent.row, here, agent.radius * (1 - 1e-6))
            # One that has arrived keeps its place even if that is an idler's post. One that overlaps must walk clear.
            self._stand(agent, has_arrived=all(abs(z - here[2]) >= headroom for _, _, z, _ in near))
