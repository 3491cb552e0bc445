"""The distance to the destination from anywhere in a region, by way of one portal.

A fan is what can be seen from the last corner on the way from the destination. It makes distances those of
taut paths, not of chains of portal midpoints. All positions here are in columns.
"""

from navplugin.native.dialect import Ref, fabs, kernel, struct
from navplugin.native.geometry import Vec, clamp, norm
from navplugin.search.portals import Portal


@struct
class Corner:
    """A point whose distance from the destination is known."""

    at: Vec
    distance: float


@struct
class Gate:
    """The ends of a portal, as seen going through it."""

    left: Vec
    right: Vec


@struct
class Fan:
    """The view from an apex, between the two points that hem it in, through the gate last passed."""

    apex: Corner
    bounds: Gate
    gate: Gate
    cost: float  # of each unit of distance from the apex on


@kernel
def gate_of(portal: Ref[Portal]) -> Gate:
    """Return a portal's ends, half a step out of its region."""
    line = portal.edge + 0.5 * (portal.east + portal.north)
    if portal.east:
        low, high = Vec(line, portal.low), Vec(line, portal.high)
    else:
        low, high = Vec(portal.low, line), Vec(portal.high, line)
    return Gate(high, low) if portal.east > 0 or portal.north < 0 else Gate(low, high)


@kernel
def side_of(apex: Vec, through: Vec, p: Vec) -> float:
    """Return a number that is positive if p is left of a ray, and negative if it is right of it."""
    return (through.x - apex.x) * (p.y - apex.y) - (through.y - apex.y) * (p.x - apex.x)


@kernel
def onward(corner: Corner, p: Vec, cost: float) -> Corner:
    """Go straight on from a corner."""
    return Corner(p, corner.distance + cost * norm(p.x - corner.at.x, p.y - corner.at.y))


@kernel
def point_fan(corner: Corner, cost: float) -> Fan:
    """Return the fan that sees all round from a corner."""
    return Fan(corner, Gate(corner.at, corner.at), Gate(corner.at, corner.at), cost)


@kernel
def last_corner(fan: Ref[Fan], p: Vec) -> Corner:
    """Return the last corner on the way from the destination to a point in the fan's region."""
    if side_of(fan.apex.at, fan.bounds.left, p) > 0:
        corner = onward(fan.apex, fan.bounds.left, fan.cost)
    elif side_of(fan.apex.at, fan.bounds.right, p) < 0:
        corner = onward(fan.apex, fan.bounds.right, fan.cost)
    else:
        return fan.apex
    if side_of(corner.at, fan.gate.left, p) > 0:
        return onward(corner, fan.gate.left, fan.cost)
    if side_of(corner.at, fan.gate.right, p) < 0:
        return onward(corner, fan.gate.right, fan.cost)
    return corner


@kernel
def distance_by(fan: Ref[Fan], p: Vec) -> float:
    """Return the distance from the destination to a point in the fan's region."""
    return onward(last_corner(fan, p), p, fan.cost).distance


@kernel
def fan_through(fan: Ref[Fan], gate: Gate) -> Fan:
    """Carry a fan on through a gate out of its region."""
    apex, bounds = fan.apex.at, fan.bounds
    if gate.left.x == gate.right.x and gate.left.y == gate.right.y:
        return point_fan(Corner(gate.left, distance_by(fan, gate.left)), fan.cost)
    left_hidden = side_of(apex, bounds.left, gate.left) > 0
    right_hidden = side_of(apex, bounds.right, gate.right) < 0
    if side_of(apex, bounds.left, gate.right) > 0 or side_of(apex, bounds.right, gate.left) < 0:
        by_left, by_right = last_corner(fan, gate.left), last_corner(fan, gate.right)
        return Fan(by_left if by_left.distance < by_right.distance else by_right, gate, gate, fan.cost)
    bounds = Gate(bounds.left if left_hidden else gate.left, bounds.right if right_hidden else gate.right)
    return Fan(fan.apex, bounds, gate, fan.cost)


@kernel
def best_crossing(gate: Gate, a: Vec, b: Vec) -> Vec:
    """Return the point of a gate that makes the shortest way from a to b."""
    if gate.left.x == gate.right.x:
        share = fabs(a.x - gate.left.x) / (fabs(a.x - gate.left.x) + fabs(b.x - gate.left.x) + 1e-12)
        low, high = min(gate.left.y, gate.right.y), max(gate.left.y, gate.right.y)
        return Vec(gate.left.x, clamp(a.y + (b.y - a.y) * share, low, high))
    share = fabs(a.y - gate.left.y) / (fabs(a.y - gate.left.y) + fabs(b.y - gate.left.y) + 1e-12)
    low, high = min(gate.left.x, gate.right.x), max(gate.left.x, gate.right.x)
    return Vec(clamp(a.x + (b.x - a.x) * share, low, high), gate.left.y)
