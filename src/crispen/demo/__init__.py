"""Both jobs on simulated samples, with a before/after page."""
