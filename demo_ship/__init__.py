"""ship-chase: monsters hunt the player through a ship whose doors and crates keep changing.

`ship.py` and `game.py` show how a game uses navplugin. The other modules are the game's own business.
"""
