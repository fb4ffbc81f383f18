"""Points and tracks: grouping them, and matching lines to them."""
