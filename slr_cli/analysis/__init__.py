"""Joins the data to the core: the passes of a fit, its questions and warnings, and saved models."""
