"""ship-chase: lead a crew to the escape pod, through a ship full of monsters.

`monsters.py`, `crew.py`, `player.py` and `game.py` show how a game uses navplugin. All drawing is in `view/`.
"""
