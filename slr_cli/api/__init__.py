"""The one function that runs a fit, and the Python interface around it. The command line is its other client."""
