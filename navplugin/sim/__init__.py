"""The simulation: agents, orders, routes and links, as plain records. It never sees `World` or `Agent`."""
