"""Errors of the grader beside its peers, and how its time grows with a response's length.

python -m measurements.grading [--data ../shared/data]      (needs `pip install math-verify`)
"""

import argparse
import gzip
import json
import re
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from gsmboard.grading import Grader, grade, grade_paper

Row = dict[str, Any]
Judge = Callable[[str, str], bool]

# The rules were written without reading these models' responses.
SET_ASIDE = {"gpt-3.5-turbo", "llama3.170b", "metamath_13b", "o1mini_medium"}
REPEATED_UNITS = [
    *"9{} \\*\n$(?-=.`<",
    *("####", "#### 1\n", "1,", "1 ", "1/", "1e9", "x+", "\\boxed{", "\\frac{", "{1}", "answer is ", "one hundred "),
    *("<think>", "</think>", "```python\n", "\nQuestion: 1", "not given ", "cannot be determined. ", "x = 1\n"),
    *(" done.####", "assistantfinal", "<|channel|>final", "<|end|>", "Ġ1", " 123", "for x in range(", "\nA: 1", "14h "),
    *("\\frac{{", "\\boxed{}", "\\boxed{1} but ", "\n1 150 300", "next problem. ", "±1 ", "1.5 becomes "),
    *(
        "nicht ",
        "no se ",
        "ne peut pas ",
        "не ",
        "hakuna ",
        "无法",
        "缺少",
        "はの。",
        "ไม่",
        "তথ্য ",
        "లేదు ",
        "\nFrage: 1",
    ),
]
FRAMES = ["{}", "#### {}", "The answer is 5.\n{}?", "So \\boxed{{{}}}", "print(1)\n{} 5", "x = 1\n{}"]


def sure_rows(data: Path) -> list[Row]:
    with gzip.open(data / "grading" / "verdicts.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [row for row in map(json.loads, lines) if not row["unsure"]]


def flexible_filter(response: str, gold: str) -> bool:
    """lm-evaluation-harness's flexible-extract for GSM8K: the last number, compared as text."""
    numbers = re.findall(r"-?[$0-9.,]{2,}|-?[0-9]+", response)
    return bool(numbers) and re.sub(r"[,$]|\.$", "", numbers[-1]) == gold.replace(",", "")


def math_verify_judge() -> Judge:
    try:
        from math_verify import parse, verify
    except ImportError:
        sys.exit("Math-Verify is not installed. Run: pip install math-verify")
    return lambda response, gold: bool(verify(parse(gold), parse(response)))


def tally(rows: Sequence[Row]) -> list[int]:
    """Numeric and unanswerable rows, in the whole set and then in the third set aside."""
    aside = [row for row in rows if row["model"] in SET_ASIDE]
    return [sum((row["gold"] == "None") == kind for row in part) for part in (rows, aside) for kind in (False, True)]


def report_peers(rows: Sequence[Row]) -> None:
    with Grader() as grader:
        judges: dict[str, Judge] = {
            "gsmboard": lambda response, gold: grade(response, gold).correct,
            "gsmboard, running programs": lambda response, gold: grader.grade(response, gold).correct,
            "the paper's rules": lambda response, gold: grade_paper(response, gold).correct,
            "lm-eval flexible-extract": flexible_filter,
            "Math-Verify": math_verify_judge(),
        }
        results = {
            name: [row for row in rows if judge(row["response"], row["gold"]) != row["correct"]]
            for name, judge in judges.items()
        }
    totals = tally(rows)
    columns = ["numeric", "unanswerable", "aside: numeric", "unanswerable"]
    print(f"{'errors':28}" + "".join(f"{column:>16}" for column in columns))
    print(f"{'rows':28}" + "".join(f"{total:>16}" for total in totals))
    for name, wrong in results.items():
        cells = [f"{errors} ({errors / total:.2%})" for errors, total in zip(tally(wrong), totals, strict=True)]
        print(f"{name:28}" + "".join(f"{cell:>16}" for cell in cells))


def seconds_to_grade(response: str) -> float:
    started = time.process_time()
    grade(response, "1")
    grade_paper(response, "1")
    return time.process_time() - started


def report_growth() -> None:
    timings = []
    for unit in REPEATED_UNITS:
        for frame in FRAMES:
            short, long = (frame.format(unit * (length // len(unit))) for length in (100_000, 1_000_000))
            timings.append((seconds_to_grade(long), seconds_to_grade(short), frame.format(f"{unit}...")))
    print(f"\nThe slowest of {len(timings)} responses of a million characters (linear growth is 10, quadratic 100)")
    for long_seconds, short_seconds, name in sorted(timings, reverse=True)[:8]:
        print(f"{name!r:56}{long_seconds:8.2f} s{long_seconds / short_seconds:8.1f} x a tenth of the length")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(__file__).resolve().parents[2] / "shared" / "data")
    data = parser.parse_args().data
    if not (data / "grading").is_dir():
        sys.exit(f"{data} has no grading folder. Give the folder of real data with --data.")
    rows = sure_rows(data)
    report_peers(rows)
    report_growth()


if __name__ == "__main__":
    main()
