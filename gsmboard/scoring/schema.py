"""What a scores file holds: a row for each item, sample and grader."""

import pyarrow as pa

from gsmboard.grading import GRADER_VERSION

# Part of every scores file's name. Raise the last number when matching or the columns change.
SCORES_VERSION = f"g{GRADER_VERSION}-5"

NEARLY_ALL = 0.95  # A run has k samples when this share of its items has k or more.

SAMPLE_COLUMNS = [
    ("run_id", pa.string()),
    ("item", pa.string()),
    ("seed", pa.string()),
    ("perturbation", pa.string()),
    ("perspective", pa.string()),
    ("unanswerable", pa.bool_()),  # Its perturbation is.
    ("pair_tag", pa.string()),
    ("whole_family", pa.bool_()),
    ("sample", pa.int32()),
    ("gold", pa.string()),
    ("evidence_row", pa.int32()),
    ("characters", pa.int32()),  # Of the response, without a prompt that was saved before it.
    ("reward", pa.float64()),
    ("step_reward_last", pa.float64()),
    ("step_reward_min", pa.float64()),
    ("step_reward_product", pa.float64()),
    ("first_error_step", pa.int64()),
    ("cut_off", pa.bool_()),  # It hit the token limit. Null where neither the file nor the response tells.
    ("tokens", pa.int64()),
    ("gold_differs", pa.bool_()),  # From its seed's.
]
VERDICT_COLUMNS = [
    ("grader", pa.string()),
    ("score", pa.float64()),  # Null where the verdict is unknown, with the cause in `rule`.
    ("f1", pa.float64()),
    ("answer", pa.string()),
    ("outcome", pa.string()),
    ("rule", pa.string()),
    ("span_start", pa.int32()),
    ("span_end", pa.int32()),
    ("gives_seed_gold", pa.bool_()),  # Null unless it is a wrong answer, and the gold differs from the seed's.
]
SCHEMA = pa.schema(SAMPLE_COLUMNS + VERDICT_COLUMNS)
