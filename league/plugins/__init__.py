"""What a plug-in subclasses and is given. `__init__.pyi` lists the names.

They load on first use, so that a search or a selector rule does not need torch.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
