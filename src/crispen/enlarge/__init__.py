"""Enlarge pictures of any kind: grey, transparent or 16-bit, by any scale."""
