"""Neither transformers nor evaluate finds plugins, and both are slow to import.

So each is extended only once something else imports it, whether before or after this package.
"""

from types import ModuleType
from typing import Any

import wrapt

METRIC = "edit_f05"


def _register_pipeline(pipelines: ModuleType) -> None:
    from gec_ensemble.hf.task import register

    register(pipelines)


def _register_metric(loading: ModuleType) -> None:
    """evaluate seeks a bare name in the working directory and on the Hub, never in a package."""

    def find(original: Any, _: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        from gec_ensemble.hub import bundled

        if args[:1] == (METRIC,):
            args = (str(bundled("metrics") / METRIC / f"{METRIC}.py"), *args[1:])
        return original(*args, **kwargs)

    wrapt.wrap_function_wrapper(loading, "evaluation_module_factory", find)


def register_on_import() -> None:
    wrapt.register_post_import_hook(_register_pipeline, "transformers.pipelines")
    wrapt.register_post_import_hook(_register_metric, "evaluate.loading")
