"""Files to pixels and back, with their colour profiles and metadata."""
