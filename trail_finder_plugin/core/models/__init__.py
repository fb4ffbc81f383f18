"""The model file and the network runner."""
