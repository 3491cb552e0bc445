"""What the game says the level is: rooms, corridors, doors, obstacles and areas."""
