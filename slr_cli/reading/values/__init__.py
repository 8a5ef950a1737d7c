"""Step 3: cells become numbers or dates, in one style for each column."""
