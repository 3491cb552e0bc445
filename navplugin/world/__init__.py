"""Agents, orders and events, with no engine and no threads."""
