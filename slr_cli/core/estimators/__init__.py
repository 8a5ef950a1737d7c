"""The ways to fit a line."""
