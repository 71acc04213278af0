"""Members and a method, joined."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from gec_ensemble.combiners.average import Averaging
from gec_ensemble.combiners.method import Fitted, Method
from gec_ensemble.edits.edit import Tokens
from gec_ensemble.ensemble.combination import Combination, Proposals
from gec_ensemble.ensemble.config import DEFAULT, EnsembleConfig, locate_config
from gec_ensemble.ensemble.fitting import fit_config, gold_for, to_fit
from gec_ensemble.ensemble.roster import Roster, roster
from gec_ensemble.ensemble.streaming import Corrector
from gec_ensemble.errors import GecError, blaming
from gec_ensemble.formats.files import check_strings
from gec_ensemble.hub import Hub, Place, Unavailable, bundled_ensemble
from gec_ensemble.members.batching import check_batch_size
from gec_ensemble.members.function import FunctionMember
from gec_ensemble.members.loading import find_member, load_member
from gec_ensemble.members.placement import place
from gec_ensemble.members.spec import Member, MemberSpec
from gec_ensemble.members.tagger.decoder import Tagger
from gec_ensemble.members.tagger.layouts import Source
from gec_ensemble.members.tagger.network import Average
from gec_ensemble.text.protection import is_english
from gec_ensemble.text.sentences import Sentence, whole_sentence


def _resolve(
    model: str | Path | None, models: Any, hub: Hub, revision: str | None
) -> tuple[EnsembleConfig, Roster, Place | None]:
    """The config, its members, and the folder that their relative paths start from."""
    if model is None and models is not None:
        return EnsembleConfig(), roster(models), None
    config, folder = locate_config(model or DEFAULT, hub, revision)
    if config is None:
        if models is not None:
            raise GecError(f"{model} is a single model, not an ensemble. Move it into models.")
        return EnsembleConfig(), roster([{"model": model, "revision": folder.revision}]), None
    if models is not None:
        return config, roster(models), None
    if not config.members:
        names = config.method.systems if isinstance(config.method, Fitted) else ["name"]
        example = ", ".join(f"{name!r}: ..." for name in names)
        raise GecError(f"{model} names no members. Give them as models={{{example}}}.")
    return config, dict(config.members), folder


class Ensemble:
    def __init__(
        self,
        model: str | Path | None = None,
        models: Any = None,
        *,
        hub: Hub = Hub(),
        revision: str | None = None,
        device: Any = None,
        device_map: Any = None,
        dtype: Any = None,
        **options: Any,
    ) -> None:
        config, members, folder = _resolve(model, models, hub, revision)
        self.config = config.with_options(options)
        method = self.config.method
        if not isinstance(method, Fitted) or method.systems:  # an unfitted one may yet be fitted
            Combination(self.config, method.order(list(members)), guard_links=True)
        self.placements = place(list(members), device, device_map, dtype)
        self._hub = hub
        self.members: dict[str, Member] = {}
        self.sources: dict[str, Source] = {}
        self._lock = threading.RLock()  # a user's function need not be thread-safe
        try:
            for name, member in members.items():
                self.members[name] = self._load(name, member, hub, folder)
        except Unavailable as error:
            if folder is None or folder.path != bundled_ensemble(DEFAULT):
                raise
            raise Unavailable(
                f"The default ensemble, {DEFAULT}, could not be downloaded. {error} To use the "
                "smaller bundled one, pass model='starter' or --ensemble starter."
            ) from error.__cause__

    def _load(self, name: str, member: Any, hub: Hub, folder: Place | None) -> Member:
        if not isinstance(member, MemberSpec):
            return FunctionMember(member)
        with blaming(f"The member {name}"):
            self.sources[name] = find_member(member, hub, folder)
            return load_member(self.sources[name], self.placements[name])

    def _combination(self, config: EnsembleConfig, names: Sequence[str]) -> Combination:
        device = self.placements[names[0]].device
        return Combination(config, names, guard_links=True, hub=self._hub, device=device)

    def fingerprint(self) -> str:
        """Changes whenever the results could: with the settings, the format or the weights."""
        files = [
            (
                file.name,
                file.stat().st_size,
                None if source.place.downloaded else file.stat().st_mtime,
            )
            for source in self.sources.values()
            for file in sorted([source.place.path, *source.place.path.glob("*.*")])
            if file.is_file()
        ]
        members = [(name, s.spec, s.place.revision) for name, s in self.sources.items()]
        formats = [(p.dtype, p.int8) for p in self.placements.values()]
        return repr((self.config.model_dump_json(), members, files, formats))

    def composite(self, method: Averaging) -> Tagger:
        taggers = [m for m in self.members.values() if isinstance(m, Tagger)]
        if others := [name for name, m in self.members.items() if not isinstance(m, Tagger)]:
            raise GecError(f"The method 'average' needs taggers, and {others[0]} is not one.")
        network = Average([t.network for t in taggers], method.weights_of(list(self.members)))
        return replace(
            taggers[0], network=network, **method.model_dump(exclude={"name", "weights"})
        )

    def propose(
        self,
        sentences: Sequence[Sentence],
        members: Mapping[str, Member],
        batch_size: int | None = None,
        method: Method | None = None,
    ) -> list[Proposals]:
        """Each member's corrections. A repeated sentence is corrected once.

        With a `method`, models are spared the sentences on which they are already outvoted.
        """
        distinct = {(s.written, s.tokens): s for s in sentences if is_english(s)}
        undecided = distinct
        answers: dict[int, dict[tuple[str, Tokens], list[Tokens]]] = {}
        with self._lock:
            for count, (name, member) in enumerate(members.items()):
                if method and method.can_veto(list(members), count):
                    undecided = {
                        key: sentence
                        for key, sentence in undecided.items()
                        if any(own[key] != [sentence.tokens] for own in answers.values())
                    }
                asked = distinct if isinstance(member, FunctionMember) else undecided
                if id(member) not in answers and asked:
                    with blaming(f"The member {name}"):
                        outputs = member.propose(list(asked.values()), batch_size)
                    answers[id(member)] = dict(zip(asked, outputs, strict=True))
        columns = [answers.get(id(member), {}) for member in members.values()]
        return [
            Proposals(s, [c.get((s.written, s.tokens), [s.tokens]) for c in columns])
            for s in sentences
        ]

    def corrector(
        self, *, typed: bool = True, batch_size: int | None = None, **options: Any
    ) -> Corrector:
        """A function that corrects a batch of sentences under these options."""
        check_batch_size(batch_size)
        config = self.config.with_options(options)
        names = config.method.order(list(self.members))
        members = {name: self.members[name] for name in names}
        if isinstance(config.method, Averaging):
            members = dict.fromkeys(names, self.composite(config.method))
        combination = self._combination(config, names)
        return lambda sentences: combination.correct(
            self.propose(sentences, members, batch_size, config.method), typed=typed
        )

    def fit(
        self,
        sources: Sequence[str],
        references: Sequence[Any],
        *,
        tokenized: bool = False,
        reference_format: str = "text",
        batch_size: int | None = None,
        **options: Any,
    ) -> None:
        config, names = to_fit(self.config, options), list(self.members)
        tokenized = tokenized or reference_format == "m2"
        sentences = [
            whole_sentence(s, tokenized=tokenized) for s in check_strings(sources, "sources")
        ]
        gold = gold_for(sentences, references, reference_format)
        combination = self._combination(config, names)
        polls = combination.polls(self.propose(sentences, self.members, batch_size))
        self.config = fit_config(config, polls, gold, names)
