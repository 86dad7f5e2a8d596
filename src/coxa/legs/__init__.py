"""Legs in long radiographs. `__init__.pyi` says where each member of `Subject` is.

A film's way: `predicted` or `labelled` gives outlines, `geometry` finds their landmarks, and
`verdict` measures those.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
