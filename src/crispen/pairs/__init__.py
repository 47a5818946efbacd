"""Real pairs of a screen's photo and what it showed: matching, aligning, storing."""
