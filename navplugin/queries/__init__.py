"""What games ask of a floor: sight, sliding, places, noise, cover and the way to flee."""
