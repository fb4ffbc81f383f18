"""Measures of how well a line agrees with another."""
