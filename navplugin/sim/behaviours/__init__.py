"""Orders that take many walks: each decides where to go next, and returns that as a command."""
