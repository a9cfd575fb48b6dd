"""A run's figures as the `model-index` of a model card on the Hub.

`ModelCard` would rewrite all of a card's metadata, and merge results of different sources. So only the lines of the
`model-index` are replaced, and in them only gsmboard's own metrics.
"""

import re
from pathlib import Path
from typing import Any

import yaml
from huggingface_hub import EvalResult, ModelCard
from huggingface_hub.repocard import REGEX_YAML_BLOCK
from huggingface_hub.repocard_data import eval_results_to_model_index

from gsmboard import disk
from gsmboard.errors import InputError
from gsmboard.formats.values import dig
from gsmboard.publishing.evaluation import Evaluation
from gsmboard.terms import Row

_INDEX = "model-index"
# The key's line and all that belongs to it: indented lines and list entries, with any comments between them.
_INDEX_LINES = re.compile(r"""^["']?model-index["']? *:.*(?:(?:\n(?:#.*)?)*\n[ \t-].*)*""", re.MULTILINE)
_DIGITS = 6


class _Loader(yaml.SafeLoader):
    """Keeps values as they are spelled. PyYAML would write the language `no` back as false, and 1.10 as 1.1."""


class _Dumper(yaml.SafeDumper):
    """Writes the values that `_Loader` kept."""

    def ignore_aliases(self, data: Any) -> bool:
        return True


for _kind in ("bool", "int", "float", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_kind}", lambda _, node: node)
_Dumper.add_representer(yaml.ScalarNode, lambda _, node: node)


def write(evaluation: Evaluation, path: Path, *, force: bool) -> None:
    """A Markdown file that exists is the model's card, and keeps all else that it holds, even with `force`."""
    is_card = path.suffix.lower() == ".md" and disk.holds_data(path) and not disk.is_stream(path)
    content = _updated_file(evaluation, path) if is_card else card_text(evaluation)
    disk.write_output(path, lambda file: file.write(content.encode()), force=force or is_card)


def _updated_file(evaluation: Evaluation, path: Path) -> str:
    try:
        return card_text(evaluation, path.read_bytes().decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(str(path), "the card is not UTF-8, and was left as it is", "Save it as UTF-8.") from None
    except (yaml.YAMLError, ValueError, TypeError, AttributeError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = "the card's metadata is not valid, so the card was left as it is"
        remedy = "Mend the YAML between its --- lines, or give another --out."
        raise InputError(str(path), cause, remedy, mark.line + 2 if mark else None) from None


def card_text(evaluation: Evaluation, card: str = "") -> str:
    """The card with these results, in place of gsmboard's earlier ones for the same benchmark and scoring."""
    line_end = "\r\n" if card.partition("\n")[0].endswith("\r") else "\n"
    block = REGEX_YAML_BLOCK.search(card)
    metadata, text = (block[2].replace("\r\n", "\n"), card[block.end() :]) if block else ("", card)
    if block:
        ModelCard(card)  # This raises if the Hub's own library cannot read the metadata.
    index = (yaml.load(metadata, _Loader) or {}).get(_INDEX) or []
    _add_results(evaluation, index)
    lines = yaml.dump({_INDEX: index}, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000).rstrip("\n")
    metadata, replaced = _INDEX_LINES.subn(lambda _: lines, metadata)
    if not replaced:
        metadata = f"{metadata}\n{lines}".lstrip("\n")
    updated = f"---\n{metadata}\n---\n".replace("\n", line_end) + text
    ModelCard(updated)  # Metadata in an unusual layout may not survive the edit, and must not be saved then.
    return updated


def _add_results(evaluation: Evaluation, index: list[Row]) -> None:
    """A card is about one model, whatever it calls it. Where it lists several, the name decides."""
    (new,) = eval_results_to_model_index(evaluation.model, _eval_results(evaluation))
    own = index if len(index) == 1 else [model for model in index if model["name"] == evaluation.model]
    if not own:
        index.append(new)
        return
    kept = []
    for result in own[0]["results"]:
        others = [metric for metric in result["metrics"] if not _is_replaced(metric, evaluation)]
        if others or not result["metrics"]:
            kept.append(result | {"metrics": others})
    own[0]["results"] = kept + new["results"]


def _is_replaced(metric: Row, evaluation: Evaluation) -> bool:
    return dig(metric, "config") == _config(evaluation)


def _config(evaluation: Evaluation) -> str:
    """What marks a metric as gsmboard's. The number of suspect items changes with the board, so it is no part of it."""
    scoring = re.sub(r"without [\d,]+ suspect items?", "without suspect items", evaluation.scoring)
    return f"gsmboard {evaluation.benchmark.name} ({scoring})"


def _eval_results(evaluation: Evaluation) -> list[EvalResult]:
    dataset = evaluation.dataset
    settings = {
        name: str(value) if isinstance(value, list) else value for name, value in evaluation.record.settings.items()
    }
    results = []
    for figure in evaluation.figures(evaluation.overall):
        about = {}
        if figure.interval:
            low, high = figure.interval
            about = {"confidence_level": 0.95, "low": round(low, _DIGITS), "high": round(high, _DIGITS)}
        result = EvalResult(
            task_type="text-generation",
            dataset_type=dataset.repo if dataset else "custom",
            dataset_name=evaluation.benchmark.name,
            dataset_config=dataset.config if dataset else evaluation.benchmark.name,
            dataset_split=dataset.split if dataset else None,
            dataset_revision=dataset.revision if dataset else None,
            dataset_args=settings | evaluation.facts(),
            metric_type=figure.metric,
            metric_name=figure.name,
            metric_value=round(figure.value, _DIGITS),
            metric_config=_config(evaluation),
            metric_args=about or None,
        )
        results.append(result)
    return results
