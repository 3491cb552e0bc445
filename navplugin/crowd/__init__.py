"""The crowd: agents plan cooperatively (WHCA*), and every step is checked (PIBT). Start reading at `tick.py`."""
