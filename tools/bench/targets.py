"""What a case asks of Krein's figures, alone or against its peer's."""

from collections.abc import Callable
from dataclasses import dataclass

from bench.workbench import Figures


@dataclass(frozen=True)
class Target:
    name: str
    value: Callable[[Figures, Figures], float]  # of Krein's figures and the peer's
    bound: float
    upper: bool = False

    def judge(self, krein: Figures, peer: Figures) -> Figures:
        """`met` is None where a side that the target needs was not run."""
        row: Figures = {"name": self.name, "target": f"{'<=' if self.upper else '>='} {self.bound:g}"}
        try:
            value = float(self.value(krein, peer))
        except KeyError:
            return row | {"value": None, "met": None}
        return row | {"value": value, "met": value <= self.bound if self.upper else value >= self.bound}


def at_least(key: str, bound: float) -> Target:
    return Target(key, lambda krein, _: krein[key], bound)


def at_most(key: str, bound: float) -> Target:
    return Target(key, lambda krein, _: krein[key], bound, upper=True)


def sooner(times: float, peer_key: str = "seconds") -> Target:
    return Target(f"peer's {peer_key} / Krein's seconds", lambda krein, peer: peer[peer_key] / krein["seconds"], times)


def ratio(key: str, bound: float, upper: bool = False) -> Target:
    return Target(f"{key}, Krein / peer", lambda krein, peer: krein[key] / peer[key], bound, upper)


def faster(times: float) -> Target:
    return ratio("edges_per_second", times)


def ahead(key: str, margin: float = 0) -> Target:
    return Target(f"{key}, Krein - peer", lambda krein, peer: krein[key] - peer[key], margin)


def near(key: str, tolerance: float) -> Target:
    """For lists of numbers."""

    def gap(krein: Figures, peer: Figures) -> float:
        return max(float(abs(ours - theirs)) for ours, theirs in zip(krein[key], peer[key], strict=True))

    return Target(f"largest difference in {key}", gap, tolerance, upper=True)


def same_answers(share: float) -> Target:
    """Not quite all, since rounding may order near-ties either way."""

    def agreement(krein: Figures, peer: Figures) -> float:
        return len(krein["answers"] & peer["answers"]) / max(len(krein["answers"]), len(peer["answers"]))

    return Target("share of answers in common", agreement, share)


WITHIN_SEED_SPREAD = Target(
    "largest AUC gap to the seeds' mean / their range",
    lambda krein, peer: (
        max(abs(auc - sum(peer["aucs"]) / len(peer["aucs"])) for auc in krein["aucs"])
        / (max(peer["aucs"]) - min(peer["aucs"]))
    ),
    1,
    upper=True,
)
