"""Step 4: rows are told apart as data, notes or summaries, and given their groups."""
