"""What every layer shares: arrays, the scan and its axes, errors and threads."""
