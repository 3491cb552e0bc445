"""Cooperative planning in space and time (WHCA*): each agent reserves its next few seconds."""
