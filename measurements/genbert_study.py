"""Trains the study's GenBERTs, each in a process of its own, and has each answer the sets of measurements.genbert_sets.

It needs no DuckDB, so it runs on a bare GPU machine; measurements.genbert_report grades WORK/responses afterwards.
Run it again to resume.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gsmboard.cli.common import local_catalog
from measurements.genbert_sets import GENERATED, VALIDATION, ZERO_SHOT, command, use_store_in

NO_PRE_TRAINING, FULL = "GenBERT", "GenBERT+ND+TD"
VARIANTS = {
    NO_PRE_TRAINING: "--generated none",
    "GenBERT+ND": "--generated numeric",
    "GenBERT+TD": "--generated passages",
    FULL: "--generated both",
    "GenBERT+ND-LM": "--generated numeric --no-mlm",
    "GenBERT+ND-LM-DT": "--generated numeric --no-mlm --no-digit-tokens",
    "GenBERT+ND-LM-RS": "--generated numeric --no-mlm --no-random-shift",
}
SCALE = "--batch-size 256 --learning-rate 3e-4 --mlm-batch-size 16 --random-shift"
SMALL = "GenBERT-small"  # The preset as it is.
# Brief trainings at the preset's rate and at a tenth of it, to see whether that rate is what harms reading.
BRIEF = {f"GenBERT-brief-{rate}": f"--count 24000 --learning-rate {rate}" for rate in ("3e-4", "3e-5")}
FINE_TUNING_RATES = ("1e-4", "3e-5", "1e-5")  # The preset's, and two lower ones.
FINE_TUNING_EPOCHS = {"SQuAD": 6, "DROP": 3}
TRAIN = ("train", "genbert", "--preset", "small", "--save-steps", 250)
_ANSWERED_AT_ONCE = 128


def fine_tuned(name: str, data: str, rate: str) -> str:
    return f"{name}+{data}-{rate}"


def pre_train(given: argparse.Namespace, name: str) -> None:
    at_scale = {variant: f"--count {given.count} {SCALE} {options}" for variant, options in VARIANTS.items()}
    own = (at_scale | BRIEF | {SMALL: ""})[name]
    start = ("--encoder", given.encoder, "--mlm-text", given.mlm_text)
    command(*TRAIN, *start, *own.split(), "--out", given.work / "models" / name)
    answer(given, name, (*VALIDATION, *GENERATED, *ZERO_SHOT))


def fine_tune(given: argparse.Namespace, name: str, data: str, rates: Iterable[str]) -> None:
    models, file = given.work / "models", given.work / "sets" / f"{data.lower()}-train.jsonl"
    for rate in rates:
        tuned = fine_tuned(name, data, rate)
        settings = ("--epochs", FINE_TUNING_EPOCHS[data], "--learning-rate", rate)
        command(*TRAIN, "--encoder", models / name, "--data", file, *settings, "--out", models / tuned)
        more = (*GENERATED, *ZERO_SHOT) if data == "DROP" and name in (NO_PRE_TRAINING, FULL) else ()
        answer(given, tuned, (f"{data.lower()}-validation", f"{data.lower()}-test", *more))


def answer(given: argparse.Namespace, name: str, benchmarks: Iterable[str]) -> None:
    """What `gsmboard run --local` does before it grades."""
    from gsmboard.runner.journal import Journal
    from gsmboard.train.local import answer_all, plan_locally

    print(f"{time.strftime('%T')} {name} is trained", flush=True)
    options = {"model": name, "prompt": None, "settings": {}, "samples": 1, "max_tokens": 32, "temperature": None}
    model = None
    for benchmark in benchmarks:
        loaded = local_catalog().benchmarks.load(benchmark)
        fresh, plan = plan_locally(str(given.work / "models" / name), benchmark=loaded, seeds=given.seeds, **options)
        with Journal.appending(given.work / "responses" / benchmark / f"{name}.jsonl", plan) as journal:
            answer_all(plan, model := model or fresh, _ANSWERED_AT_ONCE, journal, lambda count: None)
    print(f"{time.strftime('%T')} {name} has answered", flush=True)


def _in_its_own_process(work: Path, name: str) -> int:
    again = [sys.executable, "-m", "measurements.genbert_study", *sys.argv[1:], "--model", name]
    with (work / f"{name}.log").open("a") as log:
        return subprocess.call(again, env=os.environ | {"OMP_NUM_THREADS": "1"}, stdout=log, stderr=log)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--mlm-text", type=Path, required=True)
    parser.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--count", type=int, required=True, help="Pre-training examples of each kind.")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="How many models train at once.")
    parser.add_argument("--seeds", type=int, help="Answer only the first N of each test set, for a trial.")
    parser.add_argument("--model", choices=[*VARIANTS, SMALL, *BRIEF], help="Only this one.")
    given = parser.parse_args()
    use_store_in(given.work)
    if given.model:
        pre_train(given, given.model)
        if given.model in VARIANTS:
            for data in FINE_TUNING_EPOCHS:
                fine_tune(given, given.model, data, FINE_TUNING_RATES)
        if given.model in BRIEF:
            fine_tune(given, given.model, "SQuAD", FINE_TUNING_RATES[:1])
        return
    names = list(dict.fromkeys((FULL, *VARIANTS, SMALL, *BRIEF)))  # The longest first.
    with ThreadPoolExecutor(given.jobs) as pool:
        codes = pool.map(lambda name: _in_its_own_process(given.work, name), names)
    if failed := [name for name, code in zip(names, codes, strict=True) if code]:
        sys.exit(f"These models failed, and their logs in {given.work} say why: {', '.join(failed)}")


if __name__ == "__main__":
    main()
