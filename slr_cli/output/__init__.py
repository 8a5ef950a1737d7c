"""Renders results as text, files, charts and reports. Computes no statistic."""
