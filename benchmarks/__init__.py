"""coxa beside its baselines: `python -m benchmarks --help`."""
