"""Simulated 2D frames, painted directly in the plane.

Anatomy is in radii of the femoral head, with the origin at the bony rim, x caudal and y medial.
Brightness is a grey level from 0 to 1, as a usual preset shows it. The ranges are wider than any
one scanner's, so that a real frame is just another draw.
"""
