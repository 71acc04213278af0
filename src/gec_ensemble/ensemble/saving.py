"""Writing an ensemble as a folder that loads anywhere."""

import hashlib
import json
import re
import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from gec_ensemble.ensemble.card import GENERATED, model_card
from gec_ensemble.ensemble.config import MODEL_TYPE, EnsembleConfig
from gec_ensemble.errors import GecError
from gec_ensemble.formats.files import write_text
from gec_ensemble.hub import read_json
from gec_ensemble.members.spec import MemberSpec

if TYPE_CHECKING:
    from gec_ensemble.ensemble.ensemble import Ensemble
    from gec_ensemble.members.tagger.layouts import Source

MEMBERS = "members"
# A model's own files. Whatever else lies beside them, such as training data, stays behind.
_MODEL_FILE = re.compile(
    r"(config|generation_config|tokenizer|tokenizer_config|special_tokens_map|added_tokens|vocab)\.json"
    r"|(vocab|merges)\.txt|[\w.]+\.model|chat_template\.jinja"
)
_WEIGHT_FILE = re.compile(
    r"model[\w-]*\.safetensors(\.index\.json)?|pytorch_model[\w-]*\.bin(\.index\.json)?"
)
_PATH_KEYS = (
    "_name_or_path",
    "name_or_path",
    "tokenizer_file",
    "vocab_file",
    "merges_file",
    "special_tokens_map_file",
)


def check_folder(folder: Path) -> None:
    if folder.is_file():
        raise GecError(f"{folder} is a file. An ensemble is saved as a folder.")
    config = folder / "config.json"
    if config.exists() and read_json(config).get("model_type") != MODEL_TYPE:
        raise GecError(
            f"{config} belongs to something else, and would be lost. Choose another folder."
        )


def save_config(config: EnsembleConfig, folder: Path, repo: str | None = None) -> None:
    check_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    text = json.dumps(config.model_dump(exclude_none=True), indent=2)
    # One line for each list of numbers keeps a fitted config short.
    text = re.sub(r"\[\n[-+\d\s.,e]*\]", lambda numbers: "".join(numbers[0].split()), text)
    write_text(folder / "config.json", text + "\n")
    card = folder / "README.md"
    if not card.exists() or GENERATED.encode() in card.read_bytes():  # a user's own card stays
        write_text(card, model_card(config, repo or folder.resolve().name))


def _copy_model(source: Path, target: Path, *, weights: bool, changes: dict[str, str]) -> None:
    target.mkdir(parents=True)
    for file in source.iterdir():
        if file.name in ("config.json", "tokenizer_config.json"):
            values = {k: v for k, v in read_json(file).items() if k not in _PATH_KEYS}
            values |= {key: value for key, value in changes.items() if key in values}
            write_text(target / file.name, json.dumps(values))
        elif _MODEL_FILE.fullmatch(file.name) or (weights and _WEIGHT_FILE.fullmatch(file.name)):
            shutil.copyfile(file, target / file.name)


def _portable(source: "Source", draft: Path) -> tuple[MemberSpec, dict[str, str]]:
    """Pin what is on the Hub. Copy the rest into `draft`, and say which option names each copy."""
    spec, place, encoder = source.spec, source.place, source.encoder_place
    draft.mkdir()
    pins = {"revision": place.revision}
    copies, renamed = {}, {}
    if encoder:
        pins |= {"encoder": encoder.repo, "encoder_revision": encoder.revision}
    if encoder and not encoder.repo:
        _copy_model(encoder.path, draft / "encoder", weights=source.is_adapter, changes={})
        copies["encoder"] = "encoder"
        renamed = dict.fromkeys(("model_id", "encoder"), "../encoder")
    if place.path.is_file():
        copies["model"] = shutil.copyfile(place.path, draft / "model.th").name
    elif not place.repo:
        _copy_model(place.path, draft / "model", weights=True, changes=renamed)
        copies["model"] = "model"
    for option in ("labels", "verbs"):
        if name := getattr(spec, option):
            copies[option] = shutil.copyfile(source.file(name), draft / f"{option}.txt").name
    return spec.model_copy(update=pins), copies


def _store(source: "Source", folder: Path) -> MemberSpec:
    """Copies are named by their content, so a save never harms the ensemble that it replaces."""
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
        draft = Path(scratch, "draft")
        spec, copies = _portable(source, draft)
        if not copies:
            return spec
        digest = hashlib.sha256()
        for path in sorted(draft.rglob("*.*")):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        own = f"{MEMBERS}/{digest.hexdigest()[:12]}"
        if not (folder / own).exists():
            (folder / MEMBERS).mkdir(exist_ok=True)
            draft.rename(folder / own)
    return spec.model_copy(update={option: f"./{own}/{name}" for option, name in copies.items()})


def save_ensemble(ensemble: "Ensemble", folder: Path, repo: str | None = None) -> None:
    if functions := [name for name in ensemble.members if name not in ensemble.sources]:
        raise GecError(f"The member {functions[0]} is a Python function, which can't be saved.")
    check_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    members = {name: _store(source, folder) for name, source in ensemble.sources.items()}
    save_config(ensemble.config.model_copy(update={"members": members}), folder, repo)
