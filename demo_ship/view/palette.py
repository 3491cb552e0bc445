"""Colours that mean the same thing wherever they appear."""

import zlib

Colour = tuple[float, float, float]

AMBER: Colour = (1.0, 0.7, 0.3)
BLUE: Colour = (0.4, 0.65, 1.0)
CYAN: Colour = (0.35, 0.92, 1.0)
GREEN: Colour = (0.4, 1.0, 0.5)
ROSE: Colour = (1.0, 0.52, 0.48)
VIOLET: Colour = (0.75, 0.55, 1.0)
WHITE: Colour = (0.9, 0.95, 1.0)
RED: Colour = (1.0, 0.22, 0.2)
PINK: Colour = (1.0, 0.45, 0.78)
YELLOW: Colour = (1.0, 0.88, 0.3)
GREY: Colour = (0.56, 0.63, 0.74)

LAMPS = {  # a room of any other name gets one of these colours by chance
    AMBER: ("cargo", "mess", "fuel"),
    BLUE: ("bridge", "pumps", "comms", "armoury"),
    CYAN: ("reactor", "coolant", "lab"),
    GREEN: ("garden", "escape pod"),
    ROSE: ("engines", "airlock"),
    VIOLET: ("workshop", "shields", "lounge"),
    WHITE: ("medbay", "quarters", "stores"),
}


def lamp_colour(room: str) -> Colour:
    """Return the colour in which a room is lit."""
    by_chance = list(LAMPS)[zlib.crc32(room.encode()) % len(LAMPS)]
    return next((colour for colour, rooms in LAMPS.items() if room in rooms), by_chance)


def shaded(colour: Colour, light: float) -> Colour:
    """Return a colour made lighter or darker."""
    red, green, blue = (min(1.0, each * light) for each in colour)
    return red, green, blue
