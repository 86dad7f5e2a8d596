"""Infant hips in ultrasound. `__init__.pyi` says where each member of `Subject` is.

A scan's way: `segmenting` gives masks, `findings` measures them, `adequacy` judges them, `verdict`
accepts or declines and has `graf` classify, and `summary` joins a hip's frames.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
