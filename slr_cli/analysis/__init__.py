"""Joins reading to the core: files, groups, passes and questions."""
