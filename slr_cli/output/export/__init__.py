"""Records, rows and reports, as programs and spreadsheets take them."""
