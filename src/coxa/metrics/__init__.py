"""Overlap, distance, agreement and significance: arrays in, numbers out."""
