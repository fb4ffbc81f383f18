"""Whole jobs, as the algorithms and the command run them."""
