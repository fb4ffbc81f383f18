"""The `trail-finder` command."""
