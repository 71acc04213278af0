"""Reading each layout of tagger checkpoint."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

from pydantic import Field
from torch import Tensor, nn
from transformers import MODEL_MAPPING, AutoConfig, AutoTokenizer

from gec_ensemble.errors import GecError
from gec_ensemble.formats.files import read_lines
from gec_ensemble.hub import Hub, Place
from gec_ensemble.members.spec import MemberSpec
from gec_ensemble.members.tagger.checkpoint import Checkpoint, Head
from gec_ensemble.members.tagger.pieces import START, PieceEncoder
from gec_ensemble.members.tagger.weights import Weights, open_weights, take, under
from gec_ensemble.settings import Settings, check_version

ADAPTER = "gec-tagger-adapter"
GECTOR_LENGTH = 80
OWN_LENGTH = 128


class AdapterConfig(Settings):
    format: Literal["gec-tagger-adapter"] = "gec-tagger-adapter"
    format_version: Literal[1] = 1
    encoder: str
    encoder_revision: str | None = None
    tags: list[str] = Field(repr=False)


@dataclass
class Source:
    """A member's files, and the other files that they or its options name."""

    spec: MemberSpec
    place: Place
    config: dict[str, Any]
    hub: Hub
    named_in: Place | None
    encoder_place: Place | None = None

    @property
    def is_adapter(self) -> bool:
        return self.config.get("format") == ADAPTER

    def encoder(self, name: str | None, revision: str | None = None, *, weights: bool) -> Path:
        if self.spec.encoder:
            found = self.hub.locate(
                self.spec.encoder,
                self.spec.encoder_revision,
                named_in=self.named_in,
                weights=weights,
            )
        else:
            found = self.hub.locate(str(name), revision, named_in=self.place, weights=weights)
        self.encoder_place = found
        return found.path

    def file(self, name: str) -> Path:
        place = self.hub.locate_path(name, self.named_in)
        if place is None:
            raise GecError(f"{name} does not exist.")
        return place.path


def load_tokenizer(folder: Path) -> Any:
    # Without the prefix space, RoBERTa reads every pre-split word as the tail of another.
    return AutoTokenizer.from_pretrained(folder, add_prefix_space=True, trust_remote_code=False)


def _encoder_config(folder: Path) -> Any:
    return AutoConfig.from_pretrained(folder, trust_remote_code=False)


def _head(weights: Weights, name: str) -> Head:
    return take(weights, f"{name}.weight").clone(), take(weights, f"{name}.bias").clone()


def _check_used(weights: Weights) -> None:
    if weights:
        raise GecError(f"Its weights don't fit its layout, which has no place for {min(weights)}.")


def _ordered(ids: dict[str, int]) -> list[str]:
    if sorted(ids.values()) != list(range(len(ids))):
        raise GecError("Its config must number the labels from 0, without gaps.")
    return sorted(ids, key=ids.__getitem__)


def _read_gector(source: Source) -> Checkpoint:
    """The layout of `gotutiyan/gector-*`."""
    folder, config = source.place.path, source.config
    encoder = source.encoder(config["model_id"], weights=False)
    own_tokenizer = (folder / "tokenizer_config.json").exists()
    tokenizer = load_tokenizer(folder if own_tokenizer else encoder)
    official = config.get("is_official_model", False)
    start = tokenizer.get_added_vocab().get(START, START if official else len(tokenizer))
    weights = open_weights(folder)
    heads = _head(weights, "label_proj_layer"), _head(weights, "d_proj_layer")
    encoder_weights = under(weights, "bert.")
    _check_used(weights)
    ids = config.get("label2id") or {tag: int(i) for i, tag in config["id2label"].items()}
    return Checkpoint(
        _encoder_config(encoder),
        encoder_weights,
        _ordered(ids)[:-1],  # the padding label has no row
        *heads,
        PieceEncoder(tokenizer, start=start, special_tokens=not official),
        max_length=config.get("max_length") or GECTOR_LENGTH,
        added_rows=1,
    )


def _read_grammarly(source: Source) -> Checkpoint:
    spec = source.spec
    if spec.encoder is None or spec.labels is None or spec.special_tokens_fix is None:
        raise GecError(
            "A .th file has no config. Give the member as a dict with 'model', 'encoder', "
            "'labels' (the file of tags) and 'special_tokens_fix' (0 or 1)."
        )
    encoder = source.encoder(None, weights=False)
    config, tokenizer = _encoder_config(encoder), load_tokenizer(encoder)
    weights = open_weights(source.place.path)
    tag_weight, tag_bias = _head(weights, "tag_labels_projection_layer._module")
    error_weight, error_bias = _head(weights, "tag_detect_projection_layer._module")
    encoder_weights = under(weights, "text_field_embedder.token_embedder_bert.bert_model.")
    _check_used(weights)
    start = len(tokenizer) if spec.special_tokens_fix else START
    return Checkpoint(
        config,
        encoder_weights,
        " ".join(read_lines(source.file(spec.labels))).split()[:-1],  # less the padding tag
        (tag_weight[:-1], tag_bias[:-1]),
        (error_weight[:2], error_bias[:2]),
        PieceEncoder(tokenizer, start=start, special_tokens=False),
        max_length=GECTOR_LENGTH,
        added_rows=spec.special_tokens_fix * (6 if config.model_type == "xlnet" else 1),
    )


def _base_weights(weights: Weights, config: Any) -> Weights:
    """The encoder's part of a transformers checkpoint, with or without a task head."""
    model: Any = MODEL_MAPPING[type(config)]
    return under(weights, f"{model.base_model_prefix}.") or weights


def _read_classifier(source: Source) -> Checkpoint:
    """A plain `AutoModelForTokenClassification`, which has no error head."""
    folder = source.place.path
    config, tokenizer, weights = (
        _encoder_config(folder),
        load_tokenizer(folder),
        open_weights(folder),
    )
    tag_head = _head(weights, "classifier")
    encoder_weights = _base_weights(weights, config)
    _check_used(weights)
    spelt = START if source.spec.special_tokens_fix == 0 else ""
    start = tokenizer.get_added_vocab().get(START, spelt)
    tags = _ordered({tag: int(i) for i, tag in config.id2label.items()})
    pieces = PieceEncoder(tokenizer, start=start, special_tokens=True)
    return Checkpoint(config, encoder_weights, tags, tag_head, None, pieces, OWN_LENGTH)


def _merged(base: Callable[[], Tensor], up: Tensor, down: Tensor) -> Tensor:
    return base().float().addmm(up.float(), down.float())


def _read_adapter(source: Source) -> Checkpoint:
    """Our own: LoRA matrices, the heads and `$START`, over an encoder stored elsewhere."""
    check_version(source.config, 1, "Its config")
    adapter = AdapterConfig.parse(source.config, "Its config")
    encoder = source.encoder(adapter.encoder, adapter.encoder_revision, weights=True)
    config, tokenizer = _encoder_config(encoder), load_tokenizer(encoder)
    weights = open_weights(source.place.path)
    checkpoint = Checkpoint(
        config,
        _base_weights(open_weights(encoder), config),
        adapter.tags,
        _head(weights, "tag_head"),
        _head(weights, "error_head"),
        PieceEncoder(tokenizer, start=config.vocab_size, special_tokens=True),
        max_length=OWN_LENGTH,
        start_row=take(weights, "start").float(),
    )
    for name in adapted_layers(checkpoint.skeleton):
        up, down = (take(weights, f"{name}.{part}").clone() for part in ("lora_up", "lora_down"))
        base = checkpoint.weights[f"{name}.weight"]
        if (len(up), down.shape[-1]) != base().shape or up.shape[-1] != len(down):
            raise GecError(f"Its weights don't fit its encoder at {name}.")
        checkpoint.weights[f"{name}.weight"] = partial(_merged, base, up, down)
    _check_used(weights)
    return checkpoint


def adapted_layers(encoder: Any) -> list[str]:
    return [name for name, part in encoder.named_modules() if isinstance(part, nn.Linear)]


def reader(source: Source) -> Callable[[Source], Checkpoint] | None:
    """How to read a checkpoint, or None if it is no tagger."""
    config = source.config
    if source.place.path.is_file():
        return _read_grammarly
    if source.is_adapter:
        return _read_adapter
    if "model_id" in config:
        return _read_gector
    classifies = any("ForTokenClassification" in name for name in config.get("architectures") or ())
    return _read_classifier if classifies else None
