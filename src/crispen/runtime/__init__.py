"""Run models: which there are, on which device, and in tiles."""
