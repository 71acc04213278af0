"""The `models` argument, as named members."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from gec_ensemble.errors import GecError
from gec_ensemble.members.spec import MemberSpec

Function = Callable[[list[str]], Iterable[str]]
Roster = dict[str, MemberSpec | Function]


def _describe(member: Any) -> MemberSpec | Function:
    if isinstance(member, str | Path):
        member = {"model": member}
    if isinstance(member, Mapping):
        values = {k: str(v) if isinstance(v, Path) else v for k, v in member.items()}
        return MemberSpec.parse(values, f"The member {values.get('model', '')}".rstrip())
    if not callable(member):
        raise GecError(f"A member is a Hub id, a path, a dict or a function, not {member!r:.80}.")
    return member  # type: ignore[no-any-return]


def _name(member: MemberSpec | Function) -> str:
    """A local member goes by its folder's name, so that saving it gives no path away."""
    if not isinstance(member, MemberSpec):
        return getattr(member, "__name__", type(member).__name__)
    path = os.path.expanduser(member.model)  # noqa: PTH111
    return Path(path).resolve().name if os.path.exists(path) else member.model  # noqa: PTH110


def roster(models: Any) -> Roster:
    if isinstance(models, str | Path) or not isinstance(models, Iterable):
        raise GecError(f"models must be a list or a mapping, such as [{models!r:.80}].")
    named: Roster = {}
    if isinstance(models, Mapping):
        named = {str(name): _describe(member) for name, member in models.items()}
    else:
        for member in map(_describe, models):
            name, copies = _name(member), 1
            while name in named:
                name = f"{_name(member)}#{(copies := copies + 1)}"
            named[name] = member
    if not named:
        raise GecError("models is empty. Name at least one member, or use model='starter'.")
    return named
