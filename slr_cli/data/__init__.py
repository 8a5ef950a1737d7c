"""Files and groups as one data set, and the store that keeps its rows between passes."""
