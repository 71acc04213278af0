"""Combine grammatical error correction systems. Importing registers the pipeline and metric."""

from typing import TYPE_CHECKING, Any

from gec_ensemble.errors import GecError
from gec_ensemble.hf.registration import register_on_import

if TYPE_CHECKING:
    from gec_ensemble.ensemble.outputs import combine, fit

__all__ = ["GecError", "combine", "fit"]

register_on_import()


def __getattr__(name: str) -> Any:
    """Import on first use, so that `import gec_ensemble` stays instant."""
    if name == "__version__":
        from importlib.metadata import version

        return version("gec-ensemble")
    if name in __all__:
        from gec_ensemble.ensemble import outputs

        return getattr(outputs, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
