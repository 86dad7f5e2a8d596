"""Simulated scans with exact truth.

They share no geometry with the measurer, or the two would agree in their mistakes.
"""
