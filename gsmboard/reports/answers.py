"""The sentence that answers each page's question. It is made from the test's result, and says if that may be chance."""

from collections.abc import Callable

import pandas as pd

from gsmboard.benchmarks.registry import GSM_PLUS_VERSIONS
from gsmboard.board.table import main_figure
from gsmboard.board.trends import Trend
from gsmboard.formats.perturbation_names import SEED
from gsmboard.formatting import (
    assured,
    cut_off_part,
    ends,
    fixed,
    in_percent,
    interval,
    p_text,
    percent,
    points,
    rate,
    value_text,
)
from gsmboard.reports import tables
from gsmboard.stats.intervals import ALPHA
from gsmboard.store.runs import PUBLISHED
from gsmboard.terms import BEYOND_CHANCE, HELPS, HURTS, Row, in_a_sentence, title
from gsmboard.wording import counted, date_text, listed

NO_TEST = "The study does not say how many seeds it asked, so nothing here can tell whether that is chance."
FROM_COUNTS = "Published figures have no items, so their test is as cautious as their counts allow."
_DOES = {
    "asp": "solves both a question and its variant in {} of pairs",
    "variant_accuracy": "is right on {} of the changed questions",
    "accuracy": "is right on {}",
}
_MOST_NAMED = 8


def _chance(p_value: float) -> str:
    return f"{'more than chance explains' if p_value < ALPHA else 'which may be chance'} ({p_text(p_value)})"


def _sentence(clause: str | None) -> str:
    """A clause as a sentence, with the space that goes before it."""
    return f" {clause[0].upper()}{clause[1:]}." if clause else ""


def _gap(least: float, most: float) -> str:
    """Where one figure stands beside another, as in "3.0 points above". Unknown verdicts make it a range."""
    if not (least or most):
        return "level with"
    if least < 0 < most:
        return f"between {points(least)} below and {points(most)} above"
    near, far = sorted((abs(least), abs(most)))
    size = points(far) if points(near) == points(far) else f"{fixed(100 * near, 1)} to {points(far)}"
    return f"{size} {'above' if most > 0 else 'below'}"


def _at_most(rows: pd.DataFrame, metric: str) -> pd.Series:
    return rows[f"{metric}_max"].fillna(rows[metric])


def leader(
    rows: pd.DataFrame, whether_chance: Callable[[pd.DataFrame, str], str] | None = None, whose: str = "The"
) -> str | None:
    """`rows` are in the board's order. `whether_chance` takes the contenders and their figure, if there are several.

    `whose` opens the sentence on the contenders' dates.
    """
    metric = main_figure(rows)
    full = rows[(rows["block"] == "full") & rows["doubts"].isna()]
    if full[metric].isna().all():
        metric = "accuracy"
    full = full.dropna(subset=metric)
    if full.empty:
        return None
    (top,) = tables.records(full.iloc[:1].filter(regex=f"^(name|{metric}(_low|_high|_max)?)$"))
    does = _does(top, metric)
    if len(full) == 1:
        sentence = f"{top['name']} {does}."
    elif _at_most(full.iloc[1:], metric).max() > top[metric]:
        sentence = f"Unknown verdicts leave it open which of these {len(full)} leads. {top['name']} {does}."
    else:
        sentence = f"{top['name']} leads these {len(full)}: it {does}."
        if whether_chance:
            sentence = f"{sentence} {whether_chance(full, metric)}".rstrip()
    return sentence + _when(full["date"], whose)


def newest_run(row: Row, main: str) -> str:
    """`main` is the table's figure, by which the leader is named too."""
    metric = main if row[main] is not None else "accuracy"
    sentence = f"The newest run, {row['name']}, {_does(row, metric)}."
    if row["block"] == "partial":
        sentence += " It answered too few questions to be ranked with full runs."
    return sentence


def _does(row: Row, metric: str) -> str:
    does = _DOES[metric].format(rate(row, metric, 1))
    bounds = interval(row, metric)
    return f"{does} (95% interval {bounds})" if bounds else does


def _when(dates: pd.Series, whose: str) -> str:
    """A sentence on the months that the figures are from, with the space that goes before it."""
    months = sorted({date[:7] for date in dates.dropna()})
    if not months:
        return ""
    span = date_text(months[0]) if len(months) == 1 else f"{date_text(months[0])} to {date_text(months[-1])}"
    return f" {whose} {'figures' if dates.notna().all() else 'dated figures'} are from {span}."


def family_leaders(variants: pd.DataFrame) -> str | None:
    """`variants` are one family's runs. Nothing is tested here, and the sentence says so."""
    known = variants[variants["doubts"].isna()].dropna(subset="accuracy")
    if known.empty:
        return None
    best = known.loc[known.groupby("benchmark")["accuracy"].idxmax(), ["name", "benchmark", "accuracy", "accuracy_max"]]
    leads: dict[str, list[str]] = {}
    for row in tables.records(best):
        leads.setdefault(row["name"], []).append(f"{row['benchmark']} ({rate(row, 'accuracy', 1)})")
    leaders = "; ".join(f"{name} on {listed(benchmarks)}" for name, benchmarks in leads.items())
    as_known = ", by the verdicts that are known" if known["accuracy_max"].notna().any() else ""
    return f"The best of this family{as_known}: {leaders}. A lead may be chance: Compare tests it."


def costliest(parts: pd.DataFrame, by: str, drops: pd.DataFrame) -> str | None:
    """`parts` are the chosen models' figures, also those without a PDR, and `drops` their tests."""
    known = parts.dropna(subset="pdr")
    if known.empty:
        return None
    drops = drops.merge(known[["run_id", by]])
    sentences = [_costliest(known, by, drops, parts["run_id"].nunique()), *_helping(known, by, drops)]
    return " ".join(filter(None, [*sentences, left_out_of_pdr(parts, by)]))


def left_out_of_pdr(parts: pd.DataFrame, by: str) -> str | None:
    """A sentence on the parts for which a study gives an accuracy, and too little for a PDR."""
    lacking = _published_without_pdr(parts)
    if lacking.empty:
        return None
    names = listed([in_a_sentence(part) for part in lacking[by].unique()])
    return f"No published PDR covers {names}, which may cost more: see Accuracy."


def _published_without_pdr(parts: pd.DataFrame) -> pd.DataFrame:
    return parts[(parts["source"] == PUBLISHED) & parts["seed_accuracy"].isna() & parts["variant_accuracy"].notna()]


def _helping(parts: pd.DataFrame, by: str, drops: pd.DataFrame) -> list[str]:
    """A sentence on the parts that raise a run's accuracy beyond chance, if there are any."""
    gains = drops[(drops["chance"] == BEYOND_CHANCE) & (drops["delta"] > 0)]
    if gains.empty:
        return []
    names = [in_a_sentence(part) for part in dict.fromkeys(parts[by]) if part in set(gains[by])]
    if not names:
        return []
    helped = gains["run_id"].nunique()
    who = "It is" if parts["run_id"].nunique() == 1 else f"{helped} of them {'is' if helped == 1 else 'are'}"
    return [f"{who} helped beyond chance by {listed(names, 'and' if helped == 1 else 'or')}."]


def _costliest(parts: pd.DataFrame, by: str, drops: pd.DataFrame, chosen: int) -> str:
    least = parts["pdr_min"].fillna(parts["pdr"]).groupby(parts[by], sort=False).median()
    most = _at_most(parts, "pdr").groupby(parts[by], sort=False).median()
    worst = str(least.idxmax())
    own = parts[parts[by] == worst]
    is_one_model = len(own) == 1
    if most.max() <= 0:
        if is_one_model:
            return "No change costs this model accuracy."
        return "No change costs these models accuracy, by their median PDR."
    if least.max() <= 0:
        models = "this model" if is_one_model else "these models"
        return f"Unknown verdicts leave it open whether any change costs {models}."
    costs = "may cost most, given the unknown verdicts" if most.drop(worst).max() > least[worst] else "costs most"
    cost = rate({"pdr": least[worst], "pdr_max": most[worst]}, "pdr", 1)
    if chosen == 1:
        found = f"{title(worst)} {costs}: {cost} of this model's accuracy."
    elif is_one_model:
        model = f"{own['name'].iloc[0]}, the only one of these {chosen} models that has a PDR for it"
        found = f"{title(worst)} {costs}: {cost} of the accuracy of {model}."
    elif len(own) < chosen:
        models = f"the {len(own)} of these {chosen} models that have a PDR for it"
        found = f"{title(worst)} {costs}: a median of {cost} of accuracy, among {models}."
    else:
        found = f"{title(worst)} {costs}: a median of {cost} of these {len(own)} models' accuracy."
    cut = own[own["drop_from_cut_offs"] > 0].nlargest(1, "drop_from_cut_offs")
    if not cut.empty:
        (most_cut,) = tables.records(cut)
        clause = cut_off_part(most_cut)
        found += _sentence(clause if is_one_model else f"for {most_cut['name']}, {clause}")
    return f"{found} {_whether_drop_is_chance(drops[drops[by] == worst], len(own))}"


def _whether_drop_is_chance(tested: pd.DataFrame, models: int) -> str:
    if tested.empty:
        return NO_TEST
    sure = int(((tested["chance"] == BEYOND_CHANCE) & (tested["delta"] < 0)).sum())
    if len(tested) == 1:
        where = "" if models == 1 else " for the one that can be tested"
        return f"That drop {'is beyond' if sure else 'may be'} chance{where}."
    them = "them" if len(tested) == models else f"the {len(tested)} that can be tested"
    if not sure:
        return f"That drop may be chance for each of {them}."
    return f"That drop is beyond chance for {'all' if sure == len(tested) else sure} of {them}."


def longest(parts: pd.DataFrame, by: str, metric: str) -> str:
    """`parts` are the chosen runs' figures, and `metric` is `tokens` or `cut_off`."""
    if metric == "cut_off" and not parts[metric].any():
        return "No response to a variant was cut off."
    # A mean, since the median is zero where few models are cut off.
    top = str(parts.groupby(by, sort=False)[metric].mean().idxmax())
    own = parts[parts[by] == top]
    means = own[[metric, f"seed_{metric}"]].mean(skipna=False)
    (figures,) = tables.records(means.to_frame().T)
    if metric == "tokens":
        sentence = f"Responses are longest under {in_a_sentence(top)}: {value_text(figures, metric)} tokens"
    else:
        sentence = f"Responses are cut off most under {in_a_sentence(top)}: {value_text(figures, metric)}"
    if figures[f"seed_{metric}"] is not None:
        sentence += f", against {value_text(figures, f'seed_{metric}')} on their seeds"
    if len(own) > 1:
        sentence += f", as a mean of {len(own)} models"
    return f"{sentence}. That is not tested, and a small gap may be chance."


def kept_pairs(rows: pd.DataFrame) -> str | None:
    """How often a solved seed's variant is solved too."""
    rows = rows[rows["both_correct"] + rows["seed_only"] > 0]
    if rows.empty:
        return None
    kept = rows["both_correct"] / (rows["both_correct"] + rows["seed_only"])
    least = (rows["asp"] / rows["seed_accuracy_max"]).fillna(kept)
    most = (rows["asp_max"] / rows["seed_accuracy"]).clip(upper=1).fillna(kept)
    worst = percent(least.min(), 1)
    best = percent(most.max(), 1)
    shares = f"{best} ({rows['name'][most.idxmax()]})"
    if worst != best:
        shares = f"between {worst} ({rows['name'][least.idxmin()]}) and {shares}"
    return f"Of the variants of a solved question, the share that is solved too is {shares}."


def best_prompt(differences: pd.DataFrame) -> str:
    """`differences` are one model's prompts minus chain of thought."""
    variants = differences[differences["perturbation"] != SEED]
    if variants.empty:
        return "That cannot be told yet: it takes this model's run with chain of thought, and one with another prompt."
    if variants["p_value"].isna().all():
        parts = variants[variants["perturbation"] != "all"]
        wins = (parts["delta"] > 0).groupby(parts["name"]).agg(["sum", "size"]).sort_values("sum", ascending=False)
        sentences = [_against_chain_of_thought(str(name), won, size) for name, (won, size) in wins.iterrows()]
        caveat = f"The paper's figures for {variants['model'].iloc[0]} rest on small subsets, so that may be chance."
        return " ".join([*sentences, caveat])
    overall = variants[variants["perturbation"] == "all"]
    best = _surely_highest(overall)
    among = f", the best of {len(overall)} other prompts," if len(overall) > 1 else ""
    found = f"{best['name']}{among} is {_gap(*ends(best, 'delta'))} chain of thought on {best['model']}'s variants"
    return f"{found}, {_chance(best['p_value'])}." if assured(best, "delta") else f"{found}."


def _against_chain_of_thought(prompt: str, wins: int, perturbations: int) -> str:
    if not wins:
        return f"{title(prompt)} never beats chain of thought here."
    return f"{title(prompt)} beats chain of thought under {wins} of {perturbations} perturbations."


def _surely_highest(differences: pd.DataFrame) -> Row:
    return max(tables.records(differences), key=lambda row: ends(row, "delta"))


def sampling_gain(gains: pd.DataFrame) -> str:
    if gains.empty:
        return "That cannot be told: this run has neither responses to vote on nor rewards to choose by."
    best = _surely_highest(gains)
    metric = "ASP" if best["metric"] == "asp" else "accuracy"
    rule = title(best["decoding"])
    if best["decoding"] != "best-of-n":
        rule += " voting"
    rule += f" over {best['samples']} samples"
    if len(gains) > 1:
        rule += f", the best of {len(gains)} rules,"
    change = f"from {rate(best, 'second', 1)} for an average sample to {rate(best, 'first', 1)}"
    if not any(ends(best, "delta")):
        return f"{rule} leaves {metric} where an average sample has it, at {percent(best['first'], 1)}."
    if not assured(best, "delta"):
        return f"{rule} takes {metric} {change}. Unknown verdicts leave it open whether that is a gain."
    return f"{rule} {'raises' if best['delta'] > 0 else 'lowers'} {metric} {change}, {_chance(best['p_value'])}."


def trend(found: Trend, against: str) -> str:
    untested = pd.isna(found.p_value)
    if against in ("characters", "tokens"):
        if untested:
            return (
                f"With {counted(found.compared, 'model')}, any pattern between response length and ASP may be chance."
            )
        way = "higher" if found.effect > 0 else "lower"
        size = f"rank correlation {fixed(found.effect, 2)} over {found.compared} models"
        return f"Models with longer responses have a {way} ASP ({size}), {_chance(found.p_value)}."
    far, near, unit, units = {
        "parameters": ("largest model", "the smallest", "family", "families"),
        "step": ("last checkpoint", "the first", "family", "families"),
        "base": ("tuned model", "its base", "case", "cases"),
    }[against]
    figure = in_a_sentence(found.metric)
    article = "an" if found.metric == "asp" else "a"
    if not found.compared:
        points_on_line = "sizes" if against == "parameters" else "steps"
        return f"That cannot be told yet: no family has {article} {figure} at two {points_on_line}."
    if found.compared == 1:
        sentence = f"In the one {unit} here, the {far} is {_gap(*ends(found._asdict(), 'effect'))} {near} in {figure}"
        if untested:
            return f"{sentence}. {found.why_untested}"
        return f"{sentence}, {_chance(found.p_value)}."
    if found.effect_max > found.effect:
        count, way = found.higher, "for certain a higher"
    elif found.effect > 0:
        count, way = found.higher, "a higher"
    else:
        count, way = found.compared - found.higher, f"no higher {article}"
    sentence = f"In {count} of {found.compared} {units}, the {far} has {way} {figure} than {near}"
    if not untested:
        sentence += f", {_chance(found.p_value)}"
    return f"{sentence}. The median change is {in_percent(found._asdict(), 'effect', 1, '+')} points."


def robustness(row: Row) -> str:
    name = row["model"]
    if row["variant_accuracy"] is None or row["seed_accuracy"] is None:
        if row["accuracy"] is None:
            return f"{name} has no figures here. {row['reason'] or ''}".strip()
        solved = f"{name} is right on {rate(row, 'accuracy', 1)} of {counted(row['items'], 'question')}."
        return f"{solved} Its robustness is unknown: that takes original questions together with their variants."
    sentence = (
        f"{name} solves {rate(row, 'seed_accuracy', 1)} of the original questions, and "
        f"{rate(row, 'variant_accuracy', 1)} once they are changed"
    )
    # A run's reason is a doubt about its PDR, and a published row's is about what else it lacks.
    means_little = row["reason"] and row["source"] != PUBLISHED
    if means_little or row["pdr"] is None or not any(ends(row, "pdr")):
        sentence += f". {row['reason'] or ''}".rstrip()
    elif not assured(row, "pdr"):
        sentence += ". Unknown verdicts leave it open whether the changes cost it anything."
    else:
        sizes = sorted(map(abs, ends(row, "pdr")))
        size = rate({"size": sizes[0], "size_max": sizes[1]}, "size", 1)
        is_unsure = row["pdr_low"] is not None and row["pdr_low"] <= 0 <= row["pdr_high"]
        sentence += f": it {'loses' if row['pdr'] > 0 else 'gains'} {size} of its accuracy"
        sentence += ", which may be chance." if is_unsure else "."
        sentence += _sentence(cut_off_part(row))
        if row["reason"]:
            sentence += f" {row['reason']}"
    return sentence if row["asp"] is None else f"{sentence} It solves both in {rate(row, 'asp', 1)} of pairs."


def place(row: Row, rows: pd.DataFrame) -> str:
    """`rows` are the table in which the run stands."""
    metric = main_figure(rows)
    if row[metric] is None:
        metric = "asp" if row["asp"] is not None else "accuracy"
    if row[metric] is None:
        return ""
    if row["doubts"]:
        return "It has no place or rank while its figures are in doubt."
    others = rows[(rows["block"] == row["block"]) & (rows["run_id"] != row["run_id"])]
    peers = others[others["doubts"].isna()].dropna(subset=metric)
    least, most = ends(row, metric)
    best_place = 1 + int((peers[metric] > most).sum())
    worst_place = 1 + int((_at_most(peers, metric) > least).sum())
    sentence = f"Its place by {in_a_sentence(metric)} is {_from_to(best_place, worst_place)} of {len(peers) + 1}"
    if row["block"] == "partial":
        sentence += " among partial runs, which may have answered other questions."
    elif row["source"] != PUBLISHED and (peers["source"] == PUBLISHED).any():
        grader = "the paper's more lenient grader" if row["benchmark"] in GSM_PLUS_VERSIONS else "other graders"
        sentence += f" among full runs, counting published ones, which rest on {grader}."
    else:
        sentence += " among full runs."
    if row["rank_best"] is None:
        return sentence
    alike = int((rows["rank_group"] == row["rank_group"]).sum())
    ranks = _from_to(row["rank_best"], row["rank_worst"])
    return f"{sentence} Of the {alike} runs that answered the same pairs, the data allow rank {ranks}."


def _from_to(first: int, last: int) -> str:
    return str(first) if first == last else f"{first} to {last}"


def hurting(parts: pd.DataFrame) -> str:
    """`parts` are one run's figures by perturbation, as `Breakdowns.parts_of` gives them."""
    known = sorted(tables.records(parts.dropna(subset="pdr")), key=lambda row: -ends(row, "pdr")[0])
    if not known:
        return "That takes solved original questions, together with their variants."
    sentences = _losses(known, "change" if _published_without_pdr(parts).empty else "change with a PDR")
    if helps := [row for row in reversed(known) if row["chance"] == HELPS]:
        verb = "helps" if len(helps) == 1 else "help"
        sentences.append(f"{counted(len(helps), 'change')} {verb} it beyond chance: {_changes(helps)}.")
    for row in tables.records(_published_without_pdr(parts)):
        accuracy = f"{rate(row, 'variant_accuracy', 1)} under {in_a_sentence(row['perturbation'])}"
        sentences.append(f"It is right on {accuracy}, which has no PDR: the accuracy on its seeds is not given.")
    if known[0]["chance"] is None:
        if gains := [row for row in reversed(known) if row["pdr"] < 0]:
            sentences.append(f"It gains under {_changes(gains)}.")
        return " ".join([*sentences, NO_TEST])
    if known[0]["source"] == PUBLISHED:
        sentences.append(FROM_COUNTS)
    if any(map(_is_at_odds, known)):
        sentences.append(
            "Where an interval seems to say otherwise, go by this: each interval stands alone, and the test is "
            f"corrected for trying {counted(len(known), 'change')}."
        )
    return " ".join(sentences)


def _losses(known: list[Row], change: str) -> list[str]:
    """`known` are a run's parts that have a PDR, the highest first."""
    if all(ends(row, "pdr")[1] <= 0 for row in known):
        return [f"No {change} costs it accuracy."]
    if known[0]["chance"] is None:
        return [f"It loses most to {_changes([row for row in known if row['pdr'] > 0][:3])}."]
    sure = [row for row in known if row["chance"] == HURTS]
    hidden = [row for row in known if row not in sure and row["p_at_worst"] is not None and row["p_at_worst"] < ALPHA]
    sentences = []
    if sure:
        verb = "hurts" if len(sure) == 1 else "hurt"
        sentences.append(f"{counted(len(sure), 'change')} of {len(known)} {verb} it beyond chance: {_changes(sure)}.")
    if hidden:
        sentences.append(f"Unknown verdicts leave it open whether it is hurt by {_changes(hidden)}.")
    if not sentences:
        sentences.append(f"No {change} hurts it beyond chance, on this many pairs.")
        if all(ends(row, "pdr")[1] <= ends(known[0], "pdr")[0] for row in known[1:]):
            sentences.append(f"The largest drop is under {_changes(known[:1])}.")
    return sentences


def _is_at_odds(part: Row) -> bool:
    """Whether a part's interval and its corrected test seem to disagree."""
    by_interval = (part["pdr_low"] > 0, part["pdr_high"] < 0)
    return by_interval != (part["chance"] == HURTS, part["chance"] == HELPS)


def _changes(rows: list[Row]) -> str:
    shown = rows if len(rows) <= _MOST_NAMED else rows[:5]
    named = []
    for row in shown:
        details = f"PDR {rate(row, 'pdr', 1)}"
        if cut_off := cut_off_part(row):
            details += f"; {cut_off}"
        named.append(f"{in_a_sentence(row['perturbation'])} ({details})")
    if len(shown) < len(rows):
        named.append(f"{len(rows) - len(shown)} more")
    return listed(named)
