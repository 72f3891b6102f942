"""Turn a body of text into a thesaurus that can say why.

The public names are in `__init__.pyi`. Each is imported on first use, so that `--help` loads nothing heavy.
"""

import lazy_loader

__version__ = "0.2.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
