"""Set-up, packaging, benchmarks and training. Run as `python -m scripts.NAME`."""
