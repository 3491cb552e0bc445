"""Lifts and ferries: their cabins' trips, who gets in and out at a stop, and where each stands."""
