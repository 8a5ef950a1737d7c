"""The mathematics. Every array holds one entry per fit, so one fit and a million are the same code."""
