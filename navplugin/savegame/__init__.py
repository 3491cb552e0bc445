"""The bytes of a saved game, and the working state with which it carries on exactly."""
