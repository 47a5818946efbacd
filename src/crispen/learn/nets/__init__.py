"""Architectures, one to a file, each with the recipe table that builds it."""
