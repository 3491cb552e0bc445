"""The assessor, the regions that it searches, and the sharing of searches."""
