"""Finding man-made structures with a Discriminative Random Field (Rees 2004, after Kumar and Hebert 2003)."""
