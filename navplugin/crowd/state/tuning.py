"""The numbers that most trade a crowd's throughput against its calm and its cost.

`python -m benchmarks.travel` and the `traffic` trials show what a change does. A stride is a slot at full speed.
"""

from typing import Final

from navplugin.native.dialect import Readable

# Planning
BEAM_WIDTH: Final = 7  # places kept after each slot. With 4, 200 agents in small rooms take 8% longer
TRACK_LOSS: Final = 5.0  # strides: a plan along a track that loses less is taken, since it looks calmer than the beam's
HELD_UP: Final = 5.0  # strides: a plan that loses more is worth priority replanning
EARLY: Final = 0.12  # the worth, each slot, of being nearer the goal, against 1 for ending nearer
EFFORT: Final = 0.3  # for each unit walked, so that waiting beats pacing
BRAKE_COST: Final = 6.0  # strides, for losing all speed;
TURN_COST: Final = 0.7  # for turning by a right angle;
LEFT_COST: Final = 0.1  # and for bearing left, so that two who meet do not dodge the same way
TRESPASS: Final = 5.0  # each slot, for each unit into the oncoming lane: with less, lanes merge at bends
LANE_FROM: Final = 6  # fewer oncoming than this are planned round. With 2, headings flick twice as often
JUNIOR_LOSS: Final = 0.8  # how much a loss counts against the gain of one that asks for way: a junior's,
FELLOW_LOSS: Final = 1.5  # that of one going the same way,
SENIOR_LOSS: Final = 2.5  # and a senior's
STIRRING_COST: Final = 10.0  # radii: what it costs besides to stir an idler, which must turn back to its post

# Passages
BATCH_SECONDS: Final = 3.3  # how long one way keeps a passage that is wanted from the other,
BATCH_CROSSINGS: Final = 4.0  # plus this many times what it takes to cross, since a change of way costs that
SHORT_WAIT: Final = 2.0  # seconds: an agent is called when it has no longer to wait, and reservations do the rest
WAITING_WORTH: Final = 0.2  # a second of waiting counts as being this many seconds nearer
QUEUE_RADII: Final = 4.5  # nobody waits nearer to a passage,
QUEUE_SPREAD: Final = 4.0  # and the others wait this much further off, times the square root of their place
DETOUR_RADII: Final = 5.0  # a waiter walks this much out of its way to be off all routes. With 8 and more, doors idle
STALL_SECONDS: Final[Readable[float]] = 0.8  # without progress, before an agent does something about it

# Metering
METERED_RADII: Final = 50.0  # of the widest agent: how far from a link its queue reaches
LET_IN: Final = 3  # how many may walk up to each end
THRONG_RADII: Final = 10.0  # of the widest agent: how far ahead it looks for a throng, and to each side
THRONG_SHARE: Final = 0.44  # of the floor is covered in one: a little more than by a squad in close ranks
FULL_SHARE: Final = 0.2  # and the far end of a passage or a link is full if this share is,
FULL_RADII: Final = 6.0  # within this many radii of the widest agent
SLUGGISH_SECONDS: Final = 0.45  # one that takes this long to turn aside needs its own area again, as leeway;
MOST_LEEWAY: Final = 4.0  # and none needs more than this many times that

# Congestion: what each unit of a way costs extra
AGAINST_DELAY: Final = 2.0  # where it is narrow, for each agent that comes the other way;
QUEUE_DELAY: Final = 0.8  # at the entrance to that, for each that goes the same way;
RESTING_DELAY: Final = 8.0  # there, for each at rest;
STANDING_DELAY: Final = 0.6  # and anywhere, for each that is held up
REROUTE_GAIN: Final = 8.0  # radii: the least that another way must save
REROUTE_SECONDS: Final = 3.0  # between an agent's searches for one, on average
