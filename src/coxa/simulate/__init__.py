"""Infant hip ultrasound with exact truth.

It shares no geometry with `coxa.anatomy`, or the two would agree in their mistakes.
"""
