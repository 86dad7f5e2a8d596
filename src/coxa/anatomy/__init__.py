"""Geometry that every body part uses.

An `affine` here is the (2, 2) or (3, 3) matrix from (x, y[, z]) indices to the probe's millimetres.
No code has a length of its own, so it also gives angles and ratios from uncalibrated pixels.
"""
