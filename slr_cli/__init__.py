"""Simple linear regression: the `slr` command, and `fit` and `load` for Python."""

from typing import TYPE_CHECKING

from slr_cli.errors import SlrError

__version__ = "0.2.0"
__all__ = ["Fit", "Model", "SlrError", "fit", "load"]

if TYPE_CHECKING:
    from slr_cli.api.library import Fit, Model, fit, load
else:

    def __getattr__(name: str) -> object:
        """The library loads on first use, because the command must set the process up before NumPy is imported."""
        if name not in __all__:
            raise AttributeError(f"module 'slr_cli' has no attribute '{name}'")
        from slr_cli.api import library

        return getattr(library, name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
