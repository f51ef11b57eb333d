"""The declared tables, one module for each feature. Migrations must arrive at exactly these."""

import importlib
import pkgutil

from wakelog.storage.schema.columns import metadata

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

__all__ = ["metadata"]
