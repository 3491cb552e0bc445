"""What a short plan cannot settle: who yields, who goes first at a bottleneck, and where each comes to rest."""
