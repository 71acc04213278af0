"""An ensemble's `config.json`: its members, its method and what that has fitted."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, SerializeAsAny, field_validator

from gec_ensemble.combiners.average import Averaging
from gec_ensemble.combiners.ip import Ip
from gec_ensemble.combiners.learned import Learned
from gec_ensemble.combiners.mbr import Mbr
from gec_ensemble.combiners.method import Method, Weighted
from gec_ensemble.combiners.vote import Vote
from gec_ensemble.errors import GecError
from gec_ensemble.hub import Hub, Place, bundled_ensemble, read_json
from gec_ensemble.members.spec import MemberSpec
from gec_ensemble.settings import Settings, check_version
from gec_ensemble.text.protection import as_pattern

MODEL_TYPE = "gec-ensemble"
FORMAT_VERSION = 1
DEFAULT = "gector-base"
METHODS: dict[str, type[Method]] = {
    "vote": Vote,
    "mbr": Mbr,
    "ip": Ip,
    "average": Averaging,
    "learned": Learned,
}


def parse_method(values: Mapping[str, Any]) -> Method:
    name = values.get("name")
    if not isinstance(name, str) or name not in METHODS:
        raise GecError(f"Unknown method {name!r:.80}. Choose from {', '.join(METHODS)}.")
    for option in values.keys() - METHODS[name].model_fields.keys():
        if owners := [other for other in METHODS if option in METHODS[other].model_fields]:
            raise GecError(
                f"The method {name!r}: unknown option {option!r}. "
                f"To use it, choose the method {' or '.join(owners)}."
            )
    return METHODS[name].parse(values, f"The method {name!r}")


class Score(Settings):
    precision: float
    recall: float
    f05: float


class EnsembleConfig(Settings):
    model_type: Literal["gec-ensemble"] = "gec-ensemble"
    format_version: Literal[1] = 1
    members: dict[str, MemberSpec] = Field(default_factory=dict)
    method: SerializeAsAny[Method] = Field(default_factory=Vote)
    protect: list[str] = Field(default_factory=list)
    ignore_types: list[str] = Field(default_factory=list)
    scores: dict[str, Score] = Field(default_factory=dict)  # as `fit` measured them
    license: str | None = Field(default=None, pattern=r"^[\w.-]+$")

    @field_validator("method", mode="before")
    @classmethod
    def _by_name(cls, value: Any) -> Any:
        return parse_method(value) if isinstance(value, Mapping) else value

    @field_validator("protect", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> Any:
        if not isinstance(value, list | tuple | set):
            return value
        return [as_pattern(item) if isinstance(item, re.Pattern) else item for item in value]

    def with_options(self, options: Mapping[str, Any]) -> Self:
        """Apply keywords. Naming another method starts from that method's defaults."""
        given = {key: value for key, value in options.items() if value is not None}
        if not given:
            return self
        own: dict[str, Any] = {
            key: given.pop(key) for key in ("protect", "ignore_types") if key in given
        }
        name = given.pop("method", self.method.name)
        kept = dict(self.method) if name == self.method.name else {}
        if isinstance(self.method, Weighted) and issubclass(METHODS.get(name, Method), Weighted):
            kept["weights"] = self.method.weights  # they describe the members, not the method
        if kept.get("systems") and given.get("judge", kept.get("judge")) != kept.get("judge"):
            kept["systems"] = []  # it has to be fitted again
        method = parse_method({**kept, **given, "name": name})
        changed = self.parse({**dict(self), **own, "method": method}, "The ensemble")
        return changed if changed == self else changed.model_copy(update={"scores": {}})

    def save_pretrained(self, folder: str | Path) -> None:
        """Write an ensemble that was fitted on outputs."""
        from gec_ensemble.ensemble.saving import save_config  # which imports this module

        save_config(self, Path(folder))


def locate_config(
    name: str | Path, hub: Hub, revision: str | None = None
) -> tuple[EnsembleConfig | None, Place]:
    """A bundled, local or Hub ensemble. The config is None where `name` is a single model."""
    place = hub.locate(str(bundled_ensemble(name) or name), revision)
    values = {} if place.path.is_file() else read_json(place.path / "config.json")
    if values.get("model_type") != MODEL_TYPE:
        return None, place
    check_version(values, FORMAT_VERSION, f"The config of {name}")
    return EnsembleConfig.parse(values, f"The config of {name}"), place
