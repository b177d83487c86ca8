"""Fits the matcher's score to the evidence that collect.py wrote, and writes crates/align/src/model/weights.rs.

It maximises the likelihood of the true shift among each pair's hypotheses and "no overlap". With --folds, it first
reports how a score does on sites and pages that it was not fitted on.
"""

import argparse
import json
import zlib
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

Floats = NDArray[np.float32]
Ints = NDArray[np.intp]
Vector = NDArray[np.float64]

# Hidden units of the credit and of the cost.
MOVED_UNITS, STILL_UNITS = (12, 20), (4, 8)
# Fits from other random starts, whose scores are averaged. Each is loose in other places where pairs are few.
MEMBERS = 4
# The precision of a normal prior on each weight, for inputs of unit variance.
DECAY = 0.25
# A pair counts again with this weight as one that does not overlap, without its true shift.
DECOY = 0.03
# A captured pair counts as this many generated ones.
CAPTURED = 12.0
# Frames that do not overlap are drawn often too, and users seldom bring them.
APART = 0.45
# A passage that repeats but for a glyph is drawn often, to learn its look, and is rare.
REPEAT = 0.25
# Where the end of one frame repeats the start of the other exactly, nothing could tell that they do not overlap.
UNKNOWABLE = 0.1
# A true shift that the thumb bears out counts again with this weight as a false one that it opposes: a page that
# repeats itself also fits backwards.
BACKWARDS = 0.03
# Of a wrong hypothesis, a sample of this many regions is fitted on.
REGIONS = 10
ACCEPT = 0.85

# Whether each input may only raise (+) or only lower (-) the credit or a cost, or do either (?). They are in
# the order of evidence.rs and regions.rs. Holding to these keeps the score sane on pairs unlike those it was fitted on.
SUMMARY_SIGNS = {
    "support, saturating": "+", "support": "+", "matches": "+", "width": "+", "span": "+", "matches' share": "+",
    "exact matches": "+", "noise": "-", "sideways": "-", "diagonal": "-", "thumb fits": "+", "thumb's distance": "?",
    "thumb's way": "-", "excused": "-", "overlap": "+", "stirred": "-", "changed": "?", "matching rows": "+",
    "conflicts": "-", "exact for each conflict": "+", "no conflict": "+", "unique votes": "+", "own votes": "+",
    "own votes' share": "+", "identical": "+", "unequal sizes": "?", "own, log": "+", "whole rows": "+",
}  # fmt: skip
REGION_SIGNS = {
    "cells": "+", "weaker print": "+", "stronger print": "+", "balance": "+", "one-sided": "-", "unlike": "+",
    "steps": "-", "step": "-", "filled": "?", "beside": "-", "beyond": "-", "near fixed": "-", "on blank": "-",
    "alike at rest": "-", "width": "?", "length": "?", "depth": "+", "at the scrollbar": "-", "at an end": "-",
    "among matches": "+", "noise": "-", "support": "-", "matches": "-", "small": "?", "rows alike": "+",
    "other tones": "-", "box width": "?", "box height": "?", "box filled": "+", "print": "+", "misprints": "+",
    "between lines": "-", "covered": "-", "strokes": "+", "all strokes": "+", "ragged print": "+",
    "slant": "-",
}  # fmt: skip
THUMB_FITS, THUMB_OPPOSES = (list(SUMMARY_SIGNS).index(name) for name in ("thumb fits", "thumb's way"))


@dataclass
class Hypothesis:
    shift: tuple[int, int]
    summary: Floats
    regions: Floats
    is_true: bool
    is_strained: bool

    @property
    def is_flawless(self) -> bool:
        return len(self.regions) == 0 and bool(self.summary[0] > 0.5)


@dataclass
class Example:
    shift: tuple[float, float]
    group: str
    tags: list[str]
    still: Hypothesis
    moved: list[Hypothesis]

    @property
    def weight(self) -> float:
        if "repeat" in self.tags or "apart" in self.tags:
            is_unknowable = any(h.is_flawless for h in self.moved) and not any(h.is_true for h in self.moved)
            return (REPEAT if "repeat" in self.tags else APART) * (UNKNOWABLE if is_unknowable else 1)
        return CAPTURED if self.tags[0] in ("neighbours", "video") else 1.0


def load(path: Path, width: int = len(REGION_SIGNS)) -> list[Example]:
    examples = []
    for line in path.open():
        pair = json.loads(line)
        # Either whole shift beside a true half is right.
        found = [
            Hypothesis(
                (h["shift"][0], h["shift"][1]),
                np.array(h["summary"], np.float32),
                np.array(h["regions"], np.float32).reshape(-1, width),
                max(abs(a - b) for a, b in zip(h["shift"], pair["shift"])) < 0.9,
                h["strained"],
            )
            for h in pair["hypotheses"]
        ]
        examples.append(Example(tuple(pair["shift"]), pair["group"], pair["tags"], found[0], found[1:]))
    return examples


class Network:
    """A linear function plus rectified units, as in score.rs, over standardised inputs."""

    def __init__(self, inputs: Floats, units: int) -> None:
        self.mean, self.scale, self.units = inputs.mean(0), inputs.std(0) + np.float32(0.05), units
        self.size = (len(self.mean) + 1) * (units + 1) + units

    def bounds(self, signs: dict[str, str]) -> list[tuple[float, float]]:
        """Every other unit is turned over, so that the function may bend both ways and stay monotonic."""
        ranges = {"+": (0, np.inf), "-": (-np.inf, 0), "?": (-np.inf, np.inf)}
        row = [ranges[sign] for sign in [*signs.values(), "?"]]
        rows = [[(-high, -low) for low, high in row] if unit % 2 else row for unit in range(self.units + 1)]
        return [bound for row in rows for bound in row] + [ranges["-+"[unit % 2]] for unit in range(self.units)]

    def prepare(self, inputs: Floats) -> Floats:
        return np.hstack([(inputs - self.mean) / self.scale, np.ones((len(inputs), 1), np.float32)])

    def split(self, weights: Vector) -> tuple[Floats, Floats]:
        """A row for the linear part and for each unit, and the units' weights in the output."""
        rows, out = np.split(weights.astype(np.float32), [self.size - self.units])
        return rows.reshape(self.units + 1, -1), out

    def forward(self, weights: Vector, prepared: Floats) -> tuple[Floats, Floats]:
        rows, out = self.split(weights)
        hidden = rows @ prepared.T
        np.maximum(hidden[1:], 0, out=hidden[1:])
        return hidden[0] + out @ hidden[1:], hidden

    def backward(self, weights: Vector, prepared: Floats, hidden: Floats, slope: Floats) -> Vector:
        out = self.split(weights)[1]
        gates = (hidden > 0) * slope
        gates[0] = slope
        return np.asarray(np.r_[((gates @ prepared) * np.r_[1, out][:, None]).ravel(), hidden[1:] @ slope])

    def rust(self, weights: Vector) -> str:
        def unit(row: Floats) -> str:
            scaled = row[:-1] / self.scale
            return f"Unit([{', '.join(f'{w:.4f}' if w else '0.' for w in scaled)}], {row[-1] - scaled @ self.mean:.4f})"

        rows, out = self.split(weights)
        # The prior switches off the units that the data does not need.
        live = [(row, w) for row, w in zip(rows[1:], out) if abs(w) > 0.02]
        hidden = "".join(f"            ({unit(row)}, {w:.4f}),\n" for row, w in live)
        return f"Network {{\n        linear: {unit(rows[0])},\n        hidden: &[\n{hidden}        ],\n    }}"


class Score:
    """credit - weight * ln(1 + sum of the regions' costs)"""

    def __init__(self, hypotheses: list[Hypothesis], units: tuple[int, int], seed: int) -> None:
        self.credit = Network(np.array([h.summary for h in hypotheses]), units[0])
        self.cost = Network(np.vstack([h.regions[:REGIONS] for h in hypotheses]), units[1])
        self.bounds = np.array([*self.credit.bounds(SUMMARY_SIGNS), *self.cost.bounds(REGION_SIGNS), (1, np.inf)])
        start = np.random.default_rng(seed).normal(0, 0.1, len(self.bounds))
        start = np.where((self.bounds[:, 0] <= start) & (start <= self.bounds[:, 1]), start, -start)
        self.weights: Vector = np.r_[start[:-1], 1.5]

    def parts(self, weights: Vector) -> list[Vector]:
        return np.split(weights, [self.credit.size, -1])

    def batch(self, hypotheses: list[Hypothesis], whole: bool) -> tuple[Floats, Floats, Ints, Floats]:
        """Summaries, regions, each region's hypothesis, and how many regions each one stands for."""
        regions, counts, rng = [], [], np.random.default_rng(0)
        for h in hypotheses:
            kept, count = h.regions, np.ones(len(h.regions))
            if not whole and len(kept) > (limit := REGIONS * (6 if h.is_true else 1)):
                order, half = np.argsort(-kept[:, 0]), limit // 2
                rest = rng.choice(order[half:], half, replace=False)
                kept, count = kept[np.r_[order[:half], rest]], np.repeat([1, (len(order) - half) / half], half)
            regions.append(kept)
            counts.append(count)
        owners = np.repeat(np.arange(len(regions)), [len(r) for r in regions])
        summaries = self.credit.prepare(np.array([h.summary for h in hypotheses]))
        return summaries, self.cost.prepare(np.vstack(regions)), owners, np.concatenate(counts).astype(np.float32)

    def __call__(self, hypotheses: list[Hypothesis]) -> Vector:
        summaries, regions, owners, _ = self.batch(hypotheses, True)
        credit, cost, weight = self.parts(self.weights)
        costs = np.bincount(owners, np.exp(self.cost.forward(cost, regions)[0].astype(np.float64)), len(summaries))
        return np.asarray(self.credit.forward(credit, summaries)[0] - weight * np.log1p(costs))

    def fit(self, contests: list[tuple[list[Hypothesis], float, float]], rounds: int) -> None:
        """A contest is a pair's hypotheses, its weight, and its weight without the true ones."""
        hypotheses = [h for found, _, _ in contests for h in found]
        summaries, regions, owners, counts = self.batch(hypotheses, False)
        pair = np.repeat(np.arange(len(contests)), [len(found) for found, _, _ in contests])
        is_true, (usual, decoy) = np.array([h.is_true for h in hypotheses]), np.array([c[1:] for c in contests]).T
        has_none = np.bincount(pair, is_true, len(contests)) == 0

        def loss(weights: Vector) -> tuple[float, Vector]:
            credit, cost, weight = self.parts(weights)
            (credits, credit_hidden), (logs, cost_hidden) = (
                self.credit.forward(credit, summaries),
                self.cost.forward(cost, regions),
            )
            costs = counts * np.exp(np.minimum(logs, 50).astype(np.float64))
            total = 1 + np.bincount(owners, costs, len(summaries))
            odds = np.exp(np.clip(credits - weight * np.log(total), -200, 200))
            right, wrong = (np.bincount(pair, odds * mask, len(contests)) for mask in (is_true, ~is_true))
            value = usual @ np.log((1 + right + wrong) / (right + has_none)) + decoy @ np.log1p(wrong)
            others = np.where(is_true, -(usual / (right + has_none))[pair], (decoy / (1 + wrong))[pair])
            slope = odds * ((usual / (1 + right + wrong))[pair] + others)
            # Tiny slopes would be denormal in single precision, which is slow.
            slopes = [
                np.where(abs(s) > 1e-12, s, 0).astype(np.float32)
                for s in (slope, -weight * (slope / total)[owners] * costs)
            ]
            gradient = np.r_[
                self.credit.backward(credit, summaries, credit_hidden, slopes[0]),
                self.cost.backward(cost, regions, cost_hidden, slopes[1]),
                -slope @ np.log(total),
            ]
            return float(value + DECAY / 2 * weights @ weights), gradient + DECAY * weights

        self.weights = minimize(
            loss, self.weights, jac=True, method="L-BFGS-B", bounds=self.bounds, options={"maxiter": rounds}
        ).x

    def rust(self) -> str:
        credit, cost, weight = self.parts(self.weights)
        fields = f"    credit: {self.credit.rust(credit)},\n    cost: {self.cost.rust(cost)},\n    weight: {weight[0]:.4f},\n"
        return f"Score {{\n{fields}}}"


def backwards(true: Hypothesis) -> Hypothesis:
    summary = true.summary.copy()
    summary[[THUMB_FITS, THUMB_OPPOSES]] = 0, 1
    return Hypothesis(true.shift, summary, true.regions, False, False)


def by_example(members: Sequence[Score], examples: list[Example]) -> list[Vector]:
    scores = np.mean([score([h for e in examples for h in e.moved]) for score in members], 0)
    return np.split(scores, np.cumsum([len(e.moved) for e in examples])[:-1])


def fit_member(examples: list[Example], seed: int) -> tuple[Score, Score]:
    # A shift of under a pixel may pass for none, or for one.
    examples = [e for e in examples if not 0.5 < max(map(abs, e.shift)) < 1]
    moved = Score([h for e in examples for h in e.moved], MOVED_UNITS, seed)
    # Most wrong shifts are hopeless. Each round leaves out those that the last one found so.
    for rounds, least in ((60, -np.inf), (200, -14), (200, -14), (160, -12)):
        contests = []
        for e, scores in zip(examples, by_example([moved], examples)):
            found = [h for h, score in zip(e.moved, scores) if h.is_true or score > least]
            is_fair = any(h.is_true for h in found) and not any(h.is_flawless and not h.is_true for h in found)
            contests.append((found, e.weight, DECOY * e.weight * is_fair))
            contests += [([backwards(h)], BACKWARDS, 0) for h in found if h.is_true and h.summary[THUMB_FITS]]
        moved.fit(contests, rounds)
    still = Score([e.still for e in examples], STILL_UNITS, seed)
    still.fit([([e.still], e.weight, 0) for e in examples if e.still.is_true or max(map(abs, e.shift)) > 2], 250)
    return moved, still


def fit(examples: list[Example]) -> list[Sequence[Score]]:
    """The members for a shift, and those for no shift."""
    with ProcessPoolExecutor() as pool:
        return list(zip(*pool.map(partial(fit_member, examples), range(MEMBERS))))


def answers(members: list[Sequence[Score]], examples: list[Example]) -> list[tuple[Hypothesis, float]]:
    """Each pair's best hypothesis and its probability, as contest.rs finds them."""
    found, stills = [], np.mean([score([e.still for e in examples]) for score in members[1]], 0)
    for e, moved, still in zip(examples, by_example(members[0], examples), stills):
        shares = np.exp(np.r_[0, moved] - np.logaddexp.reduce(np.r_[0, moved]))
        shares[0] *= np.exp(-np.logaddexp(0, -still))
        best = [e.still, *e.moved][int(shares.argmax())]
        found.append((best, 0.0 if best.is_strained else float(shares.max())))
    return found


def verdict(example: Example, best: Hypothesis, probability: float, accept: float) -> str:
    if probability >= accept:
        return "placed" if best.is_true else "wrong"
    return "refused" if any(h.is_true for h in [example.still, *example.moved]) else "not proposed"


def report(examples: list[Example], found: list[tuple[Hypothesis, float]], verbose: bool) -> None:
    """A true shift is not proposed where there is no overlap, and seldom otherwise."""
    for accept in (0.5, 0.7, ACCEPT, 0.95):
        print(f"accepting {accept}: {dict(Counter(verdict(e, *f, accept) for e, f in zip(examples, found)))}")
    for kind in sorted({e.tags[0] for e in examples}):
        print(
            f"  {kind}: {dict(Counter(verdict(e, *f, ACCEPT) for e, f in zip(examples, found) if e.tags[0] == kind))}"
        )
    for e, (best, probability) in zip(examples, found) if verbose else ():
        if verdict(e, best, probability, ACCEPT) == "wrong":
            print(f"wrong: {best.shift} at {probability:.3f} for {e.shift}: {' '.join(e.tags)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("evidence", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, help="where to write weights.rs")
    parser.add_argument("--folds", type=int, default=0)
    parser.add_argument("-v", "--verbose", action="store_true", help="list the pairs that were placed wrongly")
    args = parser.parse_args()
    examples = [example for path in args.evidence for example in load(path)]
    if args.folds:
        folds = [[e for e in examples if zlib.crc32(e.group.encode()) % args.folds == k] for k in range(args.folds)]
        others = [[e for other in folds if other is not fold for e in other] for fold in folds]
        found = [answer for fold, rest in zip(folds, others) for answer in answers(fit(rest), fold)]
        report([e for fold in folds for e in fold], found, args.verbose)
    if args.out:
        parts = [
            f"//! Written by `training/align/fit.py`, from {len(examples):,} pairs.",
            "#![allow(clippy::approx_constant)]",
            "use super::score::{Network, Score, Unit};",
        ]
        for name, members in zip(("MOVED", "STILL"), fit(examples)):
            parts.append(f"pub(super) static {name}: &[Score] = &[{', '.join(score.rust() for score in members)}];")
        args.out.write_text("\n\n".join(parts) + "\n")


if __name__ == "__main__":
    main()
