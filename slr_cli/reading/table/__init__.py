"""Step 2: the header and the chosen columns are found in a grid."""
