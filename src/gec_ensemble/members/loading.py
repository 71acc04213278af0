"""From a member's description to a loaded member."""

from dataclasses import replace
from typing import Any

from gec_ensemble.errors import GecError
from gec_ensemble.hub import Hub, Place, bundled_ensemble, read_json
from gec_ensemble.members.placement import Placement
from gec_ensemble.members.spec import GENERATOR_OPTIONS, TAGGER_OPTIONS, Member, MemberSpec
from gec_ensemble.members.tagger.decoder import Tagger
from gec_ensemble.members.tagger.layouts import Source, reader
from gec_ensemble.members.tagger.network import Network
from gec_ensemble.members.tagger.tags import SPELLING_TRANSFORMS
from gec_ensemble.members.tagger.verbs import read_verb_table

# Their author's keep bias and threshold. The checkpoints don't store them.
PUBLISHED = {
    "gotutiyan/gector-bert-base-cased-5k": (0.4, 0.5),
    "gotutiyan/gector-roberta-base-5k": (0.3, 0.6),
    "gotutiyan/gector-xlnet-base-cased-5k": (0.0, 0.6),
    "gotutiyan/gector-deberta-base-5k": (0.3, 0.6),
    "gotutiyan/gector-roberta-large-5k": (0.0, 0.6),
    "gotutiyan/gector-xlnet-large-cased-5k": (0.0, 0.6),
    "gotutiyan/gector-deberta-large-5k": (0.0, 0.6),
}


def find_member(spec: MemberSpec, hub: Hub, named_in: Place | None) -> Source:
    if bundled_ensemble(spec.model):
        raise GecError(f"It is an ensemble. Pass model={spec.model!r}, or --ensemble {spec.model}.")
    place = hub.locate(spec.model, spec.revision, named_in=named_in)
    if place.path.is_file() and place.path.suffix != ".th":
        raise GecError("A member is a folder, a Hub id or a .th file.")
    config = {} if place.path.is_file() else read_json(place.path / "config.json")
    return Source(spec, place, config, hub, named_in)


def load_member(source: Source, placement: Placement) -> Member:
    spec = source.spec
    read = reader(source)
    if read is None:
        from gec_ensemble.members.generator import Generator  # most ensembles never need it

        spec.refuse(TAGGER_OPTIONS, "a model that is no tagger")
        return Generator(spec, source.place.path, placement)
    spec.refuse(GENERATOR_OPTIONS, "a tagger")
    checkpoint = read(source)
    checkpoint.max_length = spec.max_length or checkpoint.max_length
    options: dict[str, Any] = spec.model_dump(
        include={"keep_bias", "threshold", "passes"}, exclude_none=True
    )
    if source.is_adapter:
        options["transforms"] = SPELLING_TRANSFORMS
    if spec.verbs:
        options["verbs"] = read_verb_table(source.file(spec.verbs))
    tagger = Tagger(Network(checkpoint, placement), *PUBLISHED.get(source.place.repo or "", ()))
    return replace(tagger, **options)
