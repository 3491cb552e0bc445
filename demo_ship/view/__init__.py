"""The picture of a game. It only reads the game, which plays the same without it, and it needs no shaders."""
