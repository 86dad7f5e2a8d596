"""Scans, labels, points and tables, from and to files."""
