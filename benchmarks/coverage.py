"""Do the error bars mean what they say? A seeded simulation: python -m benchmarks.coverage

Each seed has a difficulty and a fragility that its eight variants share, so they fail together. The simulated verdicts
go through the real SQL views and `stats`.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.special import expit

from gsmboard import Scope, stats
from gsmboard.board.engine import Engine
from gsmboard.perturbations import PERTURBATIONS, SEED

SEEDS, TRIALS, BOOTSTRAPS = 300, 4000, 2000
METRICS = ("seed_accuracy", "variant_accuracy", "pdr", "asp")
COSTS = np.array([0, 0.3, 0.4, 0.8, 1.4, 1.2, 0.1, 0.9, 2.0])  # In logits, for the seed and each perturbation.
random = np.random.default_rng(0)


def questions(*shape: int) -> np.ndarray:
    """The logit of solving each seed and variant, for an average model."""
    return random.normal(0, 2, (*shape, 1)) - COSTS + (COSTS > 0) * random.normal(0, 1, (*shape, 1))


def verdicts(logits: np.ndarray, skill: float) -> np.ndarray:
    own_luck = random.normal(0, 1, (*logits.shape[:-1], 1))  # A model's own feel for a family.
    return (random.random(logits.shape) < expit(logits + skill + own_luck)).astype(float)


def terms(right: np.ndarray) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    seeds, variants = 8 * right[..., 0], right[..., 1:].sum(axis=-1)
    pairs = np.full_like(seeds, 8)
    return dict(
        zip(
            METRICS,
            [(seeds, pairs), (variants, pairs), (seeds - variants, seeds), (right[..., 0] * variants, pairs)],
            strict=True,
        )
    )


def through_the_views(right: np.ndarray) -> pd.DataFrame:
    run, seed, kind = (index.ravel() for index in np.indices(right.shape))
    columns = {"run_id": run, "item": seed * 9 + kind, "seed": seed * 9, "score": right.ravel(), "kind": kind + 1}
    with Engine().cursor(Scope()) as cursor:
        cursor.register("simulated", pa.table(columns))
        cursor.execute(
            "create temp table item_scores as "
            "select *, '' as pair_tag, true as whole_family, list_extract(?, kind) as perturbation from simulated",
            [[SEED, *PERTURBATIONS]],
        )
        return cursor.sql("from pair_metrics where level = 'overall' order by run_id").df()


def intervals(rows: pd.DataFrame, metric: str) -> tuple[np.ndarray, np.ndarray]:
    value, error, seeds = (rows[name].to_numpy(dtype=float) for name in (metric, f"{metric}_error", "seeds"))
    if metric == "pdr":
        categories = rows[["both_correct", "seed_only", "variant_only", "both_wrong"]].to_numpy(dtype=float)
        return stats.pdr_interval(value, error, seeds, categories)
    return stats.share_interval(value, error, seeds)


def bootstrap_width(a: np.ndarray, b: np.ndarray) -> float:
    draws = random.integers(0, len(a), (BOOTSTRAPS, len(a)))
    return float(np.diff(np.quantile(a[draws].sum(axis=1) / b[draws].sum(axis=1), [0.025, 0.975]))[0])


def main() -> None:
    failures = []

    def report(what: str, value: float, least: float, most: float) -> None:
        print(f"{what:<64} {value:7.1%}   (goal: {least:.0%} to {most:.0%})")
        if not least <= value <= most:
            failures.append(what)

    for model, skill in (("strong", 3.5), ("middling", 1.0), ("weak", -1.5)):
        truth = {name: a.sum() / b.sum() for name, (a, b) in terms(verdicts(questions(2_000_000), skill)).items()}
        asked = questions(TRIALS, SEEDS)
        right, twin = verdicts(asked, skill), verdicts(asked, skill)
        rows = pd.concat(through_the_views(batch) for batch in np.split(right, 8))
        ours, theirs = terms(right), terms(twin)
        print(f"A {model} model: seed accuracy {truth['seed_accuracy']:.0%}, PDR {truth['pdr']:.0%}")
        for metric in METRICS:
            low, high = intervals(rows, metric)
            report(f"  {metric}: coverage", np.mean((low <= truth[metric]) & (truth[metric] <= high)), 0.93, 0.97)
            widths = [bootstrap_width(*(term[trial] for term in ours[metric])) for trial in range(100)]
            report(f"  {metric}: width over a bootstrap's", np.mean((high - low)[:100] / widths), 0.9, 1.1)
            trials = zip(*ours[metric], *theirs[metric], strict=True)
            alarms = np.mean([stats.paired_difference(*trial).p_value < stats.ALPHA for trial in trials])
            report(f"  {metric}: false alarms for equal runs, uncorrected", alarms, 0, 0.06)

    for runs in (3, 20):
        boards = (terms(verdicts(np.tile(questions(SEEDS), (runs, 1, 1)), 1.0))["asp"] for _ in range(TRIALS))
        alarms = np.mean([stats.rank_ranges(*board)[0].max() > 1 for board in boards])
        report(f"Boards of {runs} equal runs on which any run is ranked apart", alarms, 0, 0.06)
    if failures:
        raise SystemExit(f"Outside the goal: {', '.join(failure.strip() for failure in failures)}")


if __name__ == "__main__":
    main()
