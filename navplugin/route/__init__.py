"""From an answer to a route: splice, string-pull, improve."""
