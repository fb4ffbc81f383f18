"""Sheets of imagery, read on a lattice of ground metres."""
