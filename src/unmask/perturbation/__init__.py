"""Perturbed tables: mechanisms, attacks, and measures of privacy and utility.

Rows are records throughout. Names load on first use, since the Snakefile imports the settings.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
