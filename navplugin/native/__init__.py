"""What every kernel shares: the dialect, geometry and containers."""
