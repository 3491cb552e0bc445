"""Debug drawing: lines for the overlay. Nothing here changes a world."""
