"""Pure geometry, on points and masks.

A `grid` is the matrix from (x, y[, z]) indices to millimetres. Nothing here has a length of its
own, so the same code gives angles and ratios from uncalibrated pixels.
"""
