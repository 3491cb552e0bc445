"""Runs navplugin beside Recast, Detour, DetourCrowd, nano-astar and PandAI."""
