"""Local web servers: the app, the slideshow for captures, and the blind study."""
