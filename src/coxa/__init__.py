"""coxa measures infant hip dysplasia from ultrasound. Research software, not a medical device.

`__init__.pyi` lists the public names. Each is imported on first use, so that help is instant.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
