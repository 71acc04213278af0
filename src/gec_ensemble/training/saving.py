"""Writing a trained tagger: as an adapter, or whole in the Hub's GECToR layout."""

import json
from pathlib import Path

from safetensors.torch import save
from torch import Tensor

from gec_ensemble.formats.files import replacing, write_text
from gec_ensemble.hub import Place
from gec_ensemble.members.tagger.layouts import OWN_LENGTH, AdapterConfig, load_tokenizer
from gec_ensemble.members.tagger.pieces import START
from gec_ensemble.training.learner import LORA_SCALE, Learner


def _name(encoder: Place) -> str:
    return encoder.repo or str(encoder.path.resolve())


def _write_weights(tensors: dict[str, Tensor], folder: Path) -> None:
    plain = {name: tensor.detach().contiguous().cpu() for name, tensor in tensors.items()}
    with replacing(folder / "model.safetensors") as file:
        file.write(save(plain, {"format": "pt"}))


def save_adapter(learner: Learner, tags: list[str], encoder: Place, folder: Path) -> None:
    tensors = {"start": learner.encoder.get_input_embeddings().weight[-1]}
    for name, weight in learner.named_parameters():
        if weight.requires_grad:
            name = name.removeprefix("encoder.").replace("lora_A.default.weight", "lora_down")
            name = name.replace("lora_B.default.weight", "lora_up")
            tensors[name] = weight * LORA_SCALE if name.endswith("lora_up") else weight
    _write_weights({name: tensor.half() for name, tensor in tensors.items()}, folder)
    config = AdapterConfig(encoder=_name(encoder), encoder_revision=encoder.revision, tags=tags)
    write_text(folder / "config.json", config.model_dump_json() + "\n")


def save_whole(learner: Learner, tags: list[str], encoder: Place, folder: Path) -> None:
    names = {"encoder": "bert", "tag_head": "label_proj_layer", "error_head": "d_proj_layer"}
    tensors: dict[str, Tensor] = {}
    for name, weight in learner.named_parameters():
        part, _, rest = name.partition(".")
        tensors[f"{names[part]}.{rest}"] = weight
    _write_weights(tensors, folder)
    tokenizer = load_tokenizer(encoder.path)
    tokenizer.add_tokens([START], special_tokens=True)
    tokenizer.save_pretrained(folder)
    labels = [*tags, "<PAD>"]
    config = {
        "model_id": _name(encoder),
        "max_length": OWN_LENGTH,
        "has_add_pooling_layer": hasattr(learner.encoder, "pooler"),
        "id2label": dict(enumerate(labels)),
        "label2id": {label: index for index, label in enumerate(labels)},
    }
    write_text(folder / "config.json", json.dumps(config) + "\n")
