"""What every layer shares: arrays, the scan, its axes, and the names of structures."""
