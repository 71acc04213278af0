"""The `gec-ensemble` pipeline."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self

from transformers import PreTrainedConfig
from transformers.pipelines.base import Pipeline
from transformers.utils.logging import tqdm

from gec_ensemble.errors import GecError
from gec_ensemble.hub import Hub

UNNAMED = "gec-ensemble:unnamed"  # stands for `model` when there is none
_SECONDS_BEFORE_PROGRESS = 5


@dataclass
class Request:
    """Stands in for the model, to carry the arguments that only `from_pretrained` is given.

    Members load later, because transformers would retry a failed load and bury its message.
    """

    name: str | None
    arguments: dict[str, Any]
    device: Any = None
    config: Any = field(default_factory=PreTrainedConfig)  # transformers 5.17 looks for one

    @classmethod
    def from_pretrained(cls, name: str, **arguments: Any) -> Self:
        return cls(None if name == UNNAMED else name, arguments)


class GecPipeline(Pipeline):
    """Corrects text with several systems, and combines their edits."""

    _load_tokenizer = _load_processor = _load_feature_extractor = False  # type: ignore[assignment]
    _load_image_processor = _load_video_processor = False  # type: ignore[assignment]

    def __init__(
        self,
        model: Request,
        models: Any = None,
        *,
        task: str = "",
        device: Any = None,
        dtype: Any = None,
        cache_dir: str | Path | None = None,
        local_files_only: bool = False,
        batch_size: int | None = None,
        tokenized: bool = False,
        **options: Any,
    ) -> None:
        # Every user of transformers.pipelines imports this module, so the weight comes here.
        from gec_ensemble.ensemble.ensemble import Ensemble
        from gec_ensemble.members.batching import check_batch_size

        check_batch_size(batch_size)
        given = model.arguments
        self._hub = Hub(
            given.get("token"),
            cache_dir or given.get("cache_dir"),
            local_files_only or given.get("local_files_only", False),
        )
        options.pop("num_workers", None)  # the ensemble uses every core by itself
        self.ensemble = Ensemble(
            model.name,
            models,
            hub=self._hub,
            revision=given.get("revision"),
            device=device,
            device_map=given.get("device_map"),
            dtype=options.pop("torch_dtype", None) or given.get("dtype", dtype),
            **options,
        )
        first = next(iter(self.ensemble.placements.values()))
        # The base class would move a model that is elsewhere, and it keeps what it is given.
        stand_in: Any = SimpleNamespace(device=first.device, dtype=first.dtype)
        super().__init__(
            stand_in, task=task, device=first.device, batch_size=batch_size, tokenized=tokenized
        )

    def __repr__(self) -> str:
        method = self.ensemble.config.method.name
        return f"GecPipeline({list(self.ensemble.members)}, method={method!r})"

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], ...]:
        splitting = {"tokenized": options.pop("tokenized")} if "tokenized" in options else {}
        return splitting, options, {}

    def preprocess(self, texts: Iterable[Any], tokenized: bool = False) -> Iterator[Any]:  # type: ignore[override]
        from gec_ensemble.formats.files import check_string
        from gec_ensemble.text.sentences import passage

        checked = (check_string(text, f"Input {n}") for n, text in enumerate(texts, 1))
        return (passage(text, tokenized=tokenized) for text in checked)

    def _forward(self, passages: Iterable[Any], **options: Any) -> Iterator[Any]:  # type: ignore[override]
        from gec_ensemble.ensemble.streaming import stream

        return stream(passages, self.ensemble.corrector(typed=True, **options))

    def postprocess(self, corrections: Iterable[Any]) -> Iterator[dict[str, Any]]:  # type: ignore[override]
        return (correction.as_dict() for correction in corrections)

    def __call__(self, inputs: Any, *, num_workers: int | None = None, **options: Any) -> Any:  # type: ignore[override]
        """A string gives a dict, a list or tuple a list, and any other iterable an iterator.

        The stock method would run one sentence at a time, and take a column for one input.
        """
        texts = [inputs] if isinstance(inputs, str) else inputs
        iterable = isinstance(texts, Iterable) or hasattr(texts, "__getitem__")
        is_table = hasattr(texts, "column_names") or hasattr(texts, "columns")
        if not iterable or is_table or isinstance(texts, Mapping | bytes):
            raise GecError(
                f"The input must be a string or strings, not {type(inputs).__name__}. "
                "Of a dataset, pass one column: dataset['text']."
            )
        splitting, options, _ = self._sanitize_parameters(**options)
        passages = self.preprocess(texts, **{**self._preprocess_params, **splitting})
        results = self.postprocess(
            self._forward(passages, **{"batch_size": self._batch_size, **options})
        )
        if isinstance(inputs, str):
            return next(results)
        total = len(texts) if isinstance(texts, Sized) else None
        shown = (
            r
            for r in tqdm(
                results, total=total, delay=_SECONDS_BEFORE_PROGRESS, leave=False, disable=None
            )
        )
        return list(shown) if isinstance(inputs, list | tuple) else shown

    def fit(
        self, sources: Sequence[str], references: Sequence[Any], **options: Any
    ) -> dict[str, dict[str, float]]:
        """Fit `ip` or `learned`, use it from now on, and return its cross-validated scores."""
        defaults = {"batch_size": self._batch_size, **self._preprocess_params}
        self.ensemble.fit(sources, references, **{**defaults, **options})
        return {name: dict(score) for name, score in self.ensemble.config.scores.items()}

    def save_pretrained(self, save_directory: str | os.PathLike[str], **_: Any) -> None:
        """Write the config, a model card, and any members that exist only locally."""
        from gec_ensemble.ensemble.saving import save_ensemble

        save_ensemble(self.ensemble, Path(save_directory))

    def push_to_hub(
        self,
        repo_id: str,
        *,
        private: bool | None = None,
        token: str | bool | None = None,
        **commit: Any,
    ) -> Any:
        """Upload what `save_pretrained` writes. The stock method would replace the model card."""
        from huggingface_hub import HfApi

        from gec_ensemble.ensemble.saving import save_ensemble

        with tempfile.TemporaryDirectory() as folder:
            save_ensemble(self.ensemble, Path(folder), repo_id)
            api = HfApi(token=self._hub.token if token is None else token)
            repo = api.create_repo(repo_id, private=private, exist_ok=True).repo_id
            return api.upload_folder(repo_id=repo, folder_path=folder, **commit)
