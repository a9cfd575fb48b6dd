"""Draws a GenBERT's training data again, and looks for the test sets in it, without the trainer's own keys.

A held-out question may still have a training example's numbers and answer, among other names and things. So this also
gives the accuracy on the questions that do not. Run measurements.genbert_report first, to grade the responses.
"""

import argparse
import json
import re
import sys
from dataclasses import fields
from pathlib import Path

from gsmboard import Board, Scope
from gsmboard.cli.common import local_catalog
from gsmboard.formatting import percent
from gsmboard.train.folders import RECORD
from gsmboard.train.genbert.examples import Example
from gsmboard.train.genbert.recipe import Recipe
from gsmboard.train.genbert.sources import generated, held_out_keys
from measurements.genbert_report import NUMERIC, PASSAGES
from measurements.genbert_sets import use_store_in


def words(example: Example) -> str:
    return " ".join((example.passage or example.question).lower().split())


def numbers(example: Example) -> tuple[str, ...]:
    """Of the answer too, where it is a number."""
    return tuple(re.findall(r"\d+", f"{example.passage} {example.question} {example.answers[0]}"))


def training_examples(model: Path, held_out: frozenset[str]) -> list[Example]:
    settings = json.loads((model / RECORD).read_text())["settings"]
    recipe = Recipe(**{field.name: settings[field.name] for field in fields(Recipe)})
    sources = generated(recipe, held_out)
    return [example for source in sources for step in range(len(source)) for example in source.examples(step)]


def main(work: Path, model: str) -> None:
    use_store_in(work)
    benchmarks, board = local_catalog().benchmarks, Board()
    items = [item for benchmark in benchmarks.load_all() for item in benchmark.items]
    seen = training_examples(work / "models" / model, held_out_keys(items))
    if leaked := set(map(words, seen)) & {words(Example.of_item(item)) for item in items}:
        sys.exit(f"{len(leaked):,} test passages or questions are among the training data.")
    print(f"{len(seen):,} examples, {len(set(seen)):,} distinct, none in a test set")
    seen_numbers = set(map(numbers, seen))
    for name in (NUMERIC, PASSAGES):
        responses = board.responses(board.find(model, Scope(benchmark=name)).id).set_index("question")
        new = [item for item in benchmarks.load(name).items if numbers(Example.of_item(item)) not in seen_numbers]
        accuracy = responses.loc[[item.question for item in new], "score"].mean()
        print(f"{name}: {len(new)} of {len(responses)} questions have new numbers. Accuracy: {percent(accuracy, 1)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("model", help="One of the folders in WORK/models.")
    main(**vars(parser.parse_args()))
