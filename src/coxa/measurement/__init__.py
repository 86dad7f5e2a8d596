"""Measuring scans with a model or from labels, and keeping the results."""
