"""Charts, in files and in the terminal."""
