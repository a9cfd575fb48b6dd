"""Readers: files in, plain records out."""

import lazy_loader

# The names are in __init__.pyi. Each is imported on first use, since most commands read no results file.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
