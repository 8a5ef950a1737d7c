"""Whether a line can be trusted: tests, influence, and the conditions of the warnings."""
