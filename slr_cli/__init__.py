"""Simple linear regression on the command line."""

__version__ = "0.1.0"
