"""What the user asked for. Each option is declared once, checks itself, and is both a flag and a Python keyword."""
