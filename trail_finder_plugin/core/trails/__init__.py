"""From pixels to one traced line (Predoehl, Morris and Barnard, CVPR 2013)."""
