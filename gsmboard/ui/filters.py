"""The Questions page's controls."""

from dataclasses import replace
from functools import partial

import pandas as pd

from gsmboard.reports import item_filters
from gsmboard.reports.item_filters import LABELS, value_words
from gsmboard.scope import DECODINGS, PASS_AT_K, Scope
from gsmboard.terms import title
from gsmboard.ui import url
from gsmboard.ui.canvas import show
from gsmboard.wording import counted


def of_items(items: pd.DataFrame) -> tuple[dict[str, str], str]:
    """The filters in use, and the text to look for. Call it inside `controls.bar`."""
    given = url.here().parameters
    options = item_filters.options(items, given.get("perturbation", []), given.get("perspective"))
    with url.filter_menu():
        chosen = {
            name: url.choice(LABELS[name], name, [url.ANY, *values], partial(value_words, name), clears=["item"])
            for name, values in options.items()
        }
    text = url.text("Text", "text", "In the question", clears=["item"])
    return {name: value for name, value in chosen.items() if value != url.ANY}, text


def with_sampling_point(scope: Scope) -> Scope:
    """The rule and the number of samples of a point on the Sampling page. They hold on this page alone."""
    rule, samples = url.here().get("rule"), url.here().get("samples")
    is_count = samples.isdecimal() and len(samples) < 6 and int(samples) > 0
    if rule not in (*DECODINGS, PASS_AT_K) or not is_count:
        return scope
    whole = {"Count all samples": url.here().changed(rule=None, samples=None)}
    show.notice(f"{title(rule)}, over the first {counted(int(samples), 'sample')} of each question.", whole)
    return replace(scope, decoding=rule, first_samples=int(samples))
