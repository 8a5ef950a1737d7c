"""Turns a file into blocks of numbers and an account of the rows left out."""
