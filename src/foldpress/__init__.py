"""Paper that folds, creases and stays creased in MuJoCo. docs/library.md is the manual."""

import lazy_loader

# __init__.pyi lists the exports. Each loads on first use, so reading results needs no engine.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
