"""What the learned method knows about a candidate edit. Values are of the order of 1."""

from collections.abc import Iterator
from math import log, log1p

from rapidfuzz.distance import Indel

from gec_ensemble.combiners.poll import Poll
from gec_ensemble.edits.edit import Edit
from gec_ensemble.edits.error_types import FULL_TYPES, at_level

Features = dict[str, float]


def _near(edit: Edit, other: Edit, distance: int) -> bool:
    return other.start <= edit.end + distance and edit.start <= other.end + distance


def _agreement(poll: Poll, edit: Edit, support: dict[Edit, float], systems: int) -> Features:
    """How the systems treat this place: a contested or crowded one is less sure."""
    share = support[edit]
    close = [other for other in support if other != edit and _near(edit, other, 2)]
    rivals = {other for other in close if other.conflicts(edit)}
    beside = {other for other in close if other not in rivals and _near(edit, other, 1)}
    same_span = [other for other in rivals if (other.start, other.end) == (edit.start, edit.end)]
    opposed = accompanied = elsewhere = 0.0
    for ballot in poll.ballots if close else ():
        weight = ballot.share / systems
        if edit in ballot.edits:
            accompanied += weight / share * (not beside.isdisjoint(ballot.edits))
        elif not rivals.isdisjoint(ballot.edits):
            opposed += weight
        else:
            elsewhere += weight * any(other in ballot.edits for other in close)
    return {
        "agreement/share": 3 * (share - 0.5),
        "agreement/log share": log(2 * share),
        "agreement/unanimous": share > 0.99,
        "agreement/best rival": max(map(support.__getitem__, rivals), default=0),
        "agreement/same span": sum(map(support.__getitem__, same_span)),
        "agreement/opposed": opposed,
        "agreement/best neighbour": max(map(support.__getitem__, beside), default=0),
        "agreement/accompanied": accompanied,
        "agreement/elsewhere": elsewhere,
    }


def _shape(poll: Poll, edit: Edit) -> Features:
    old, new = " ".join(poll.source[edit.start : edit.end]), edit.replacement
    return {
        "shape/size": log(max(edit.size, 1) / 2),
        "shape/long": edit.size > 2,
        "shape/similarity": Indel.normalized_similarity(old, new),
        "shape/case": old.lower() == new.lower(),
        "shape/first": edit.start == 0,
        "shape/last": edit.end == len(poll.source),
        "shape/adds comma": new == ",",
        "shape/drops comma": old == ",",
        "shape/opening comma": new == "," and not old and edit.start <= 4,
    }


def describe(poll: Poll, systems: int) -> Iterator[tuple[Edit, float, Features]]:
    """Each candidate, its share of the vote, and its features, named `family/feature`."""
    support = poll.support([1 / systems] * systems)
    edits = sum(support.values())
    sentence = {
        "sentence/length": log((len(poll.source) + 1) / 25) / 3,
        "sentence/density": 3 * edits / (len(poll.source) + 3) - 0.3,
        "sentence/untouched": sum(b.share for b in poll.ballots if not b.edits) / systems,
        "sentence/consensus": sum(share**2 for share in support.values()) / (edits or 1) - 0.6,
    }
    for edit, share in support.items():
        features = {"agreement/bias": 1.0, "sentence/other edits": log1p(edits - share) - 1}
        features |= sentence | _agreement(poll, edit, support, systems) | _shape(poll, edit)
        proposers = set(poll.proposers(edit))
        features |= {f"system/{n + 1}": (n in proposers) - share for n in range(systems)}
        if edit.type in FULL_TYPES:
            features |= {f"type/{at_level(edit.type, level)}": 1.0 for level in (1, 2)}
        features |= {f"judge/{name}": value for name, value in poll.evidence.get(edit, {}).items()}
        yield edit, share, features
