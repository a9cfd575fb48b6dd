"""What the pages show that the live board and the static site both have. Each has its own controls."""

from functools import partial

import pandas as pd
from markupsafe import Markup

from gsmboard.benchmarks.perturbations import Perturbation
from gsmboard.board import Board
from gsmboard.board.cache import SharedCache
from gsmboard.board.table import main_figure
from gsmboard.formatting import percent
from gsmboard.reports import answers, captions, examples, html, html_tables, lead_chance, studies, tables
from gsmboard.reports.address import Address
from gsmboard.reports.canvas import Canvas
from gsmboard.reports.charts import breakdowns, colours, overview, spread
from gsmboard.reports.leads import Leads
from gsmboard.scope import ANY_GSM_PLUS, NO_BENCHMARK, Scope
from gsmboard.store.runs import PUBLISHED
from gsmboard.terms import CATEGORIES, FEWEST_SOLVED_SEEDS, Row, column, in_a_sentence, title
from gsmboard.wording import listed

QUESTIONS = {
    "leaderboard": "Which models still solve a problem when it changes?",
    "perturbations": "Which change breaks a model?",
    "pairs": "When a model solves a question, does it solve the variant too?",
    "prompts": "Does another prompt make a model more robust?",
    "compare": "Is the gap between two runs real?",
    "questions": "What exactly did the model get wrong?",
    "about": "What do these figures mean?",
    "submit": "Where does your model stand?",
}
BENCHMARK_WORDS = {ANY_GSM_PLUS: "GSM-Plus, any version", NO_BENCHMARK: "No benchmark (self-reported)"}
_MEANINGS = {
    "pdr": "PDR is the share of seed accuracy that is lost; lower is better, and below zero the change helps",
    "accuracy": "Accuracy on the variants",
    "cut_off": "The share of responses that hit the token limit",
}
_A_PAIR = "A pair is a variant with its seed. “Both correct” is ASP; “seed only” is where the change broke the model."
PROMPT_VIEWS = {"accuracy": "Accuracy", "delta": "Difference from chain of thought"}
NO_PROMPTS = "This page needs a run with responses to perturbed questions, and this view has none."
SCATTER = "Chart seed accuracy against variant accuracy"
# Most visitors open the same view, and writing its table is most of the server's work for them.
_LEADERBOARDS: SharedCache[html_tables.Drawn] = SharedCache(16)


def headline(board: Board, scope: Scope, rows: pd.DataFrame) -> str | None:
    """Who leads. Where that is a published row, the user's newest run comes first, since it may stand far below."""
    leader = partial(answers.leader, rows, partial(lead_chance.sentence, board, scope))
    own = rows[(rows["source"] != PUBLISHED) & ~rows["example"] & rows["doubts"].isna()].dropna(subset="accuracy")
    if own.empty or (rows["source"].iloc[0] != PUBLISHED and answers.leader(rows)):
        return leader()
    newest = board.opening.newest_first(own, scope)[0]
    (row,) = tables.records(own[own["run_id"] == newest])
    # The dates are those of the full rows, and the newest run may not be one of them.
    return captions.joined(answers.newest_run(row, main_figure(rows)), leader(whose="The full rows'") or "")


def leaderboard(show: Canvas, scope: Scope, rows: pd.DataFrame) -> None:
    board = show.board

    def table() -> html_tables.Drawn:
        return html_tables.leaderboard(rows, board.table(scope, "perturbation"), show.address)

    key = (board.state(scope), repr(show.address), *rows["run_id"])
    show.drawn(_LEADERBOARDS.get(key, table))
    show.reasons(rows.dropna(subset=["variant_accuracy", "accuracy"], how="all"))
    for human in board.leaderboard.named(scope, block=["reference"]).dropna(subset="asp").itertuples():
        show.caption(
            f"For reference, {human.model}: ASP {percent(human.asp)} on {human.pairs} pairs, "
            f"seed accuracy {percent(human.seed_accuracy)}."
        )
    if (rows["source"] == PUBLISHED).any():
        show.caption(studies.caption(board, rows))
    show.flaws(rows)


def scatter(show: Canvas, scope: Scope, rows: pd.DataFrame) -> None:
    lines = captions.intervals(rows, "seed_accuracy") if overview.has_room_for_intervals(rows) else ""
    show.caption(captions.joined("The further below the diagonal, the more a model loses.", lines))
    chart = overview.accuracy_scatter(rows, show.board.leaderboard.human_on_seeds(scope))
    show.chart(chart, "scatter", "Seed accuracy against variant accuracy", show.leads(scope).report)


def measures(board: Board, scope: Scope) -> dict[str, str]:
    """What the Perturbations page can show, with the words for each."""
    parts = board.table(scope, "perturbation")
    lengths = [name for name in ("tokens", "cut_off") if parts[name].notna().any()]
    return {name: column(name).header for name in ("pdr", "accuracy", *lengths)}


def perturbations(show: Canvas, scope: Scope, chosen: pd.DataFrame, metric: str, by: str) -> None:
    board, leads = show.board, show.leads(scope)
    rows = board.breakdowns.parts(scope, by)
    known = rows.dropna(subset=metric)
    picked = known[known["run_id"].isin(chosen["run_id"])]
    is_about_length = metric in ("tokens", "cut_off")
    if rows.empty:
        show.notice("No run on this benchmark has perturbed questions. Choose another benchmark, or submit a run.")
    elif picked.empty:
        show.notice("None of the chosen models has this figure. Choose another measure, or other models.")
    else:
        if is_about_length:
            show.answer(answers.longest(picked, by, metric))
        else:
            drops = board.breakdowns.drops(list(chosen["run_id"]), scope, by)
            show.answer(answers.costliest(rows[rows["run_id"].isin(chosen["run_id"])], by, drops))
        parts = dict(zip(known[by], known["perspective"], strict=True))
        if metric == "tokens":
            _token_bars(show, picked, parts, by, leads)
        else:
            _bars(show, chosen, picked, parts, metric, by, leads)
    if is_about_length:
        show.reasons(rows.assign(reason=rows[f"{metric}_reason"]))
    else:
        lacking = rows[rows[metric].isna() | ((metric == "pdr") & (rows["solved_seeds"] < FEWEST_SOLVED_SEEDS))]
        # A published row has a PDR under its other parts, so its reason must say which part it is about.
        of_part = [f"{title(part)}. {reason}" for part, reason in zip(lacking[by], lacking["reason"], strict=True)]
        is_general = (lacking["source"] != PUBLISHED) | lacking["seed_accuracy"].notna() | lacking["reason"].isna()
        show.reasons(lacking.assign(reason=lacking["reason"].where(is_general, of_part)))

    _spread(show, scope, chosen)
    _worst(show, scope, chosen, by)

    if not known.empty:
        caption = "All models: mean tokens" if metric == "tokens" else f"All models: {column(metric).header} in percent"
        show.header(caption)
        for table in html_tables.heat_tables(known, by, metric, show.address, caption, board.table(scope, by)):
            show.drawn(table)
        if metric != "tokens":  # The chart's scale is in percent.
            show.chart_downloads(partial(breakdowns.heat_map, known, by, metric), "heatmap")
        show.flaws(known)

    _missing_fact(show, scope)

    if perturbations := board.breakdowns.perturbations(scope):
        show.header("What each perturbation does")
        if cards := examples.as_cards(perturbations):
            show.markup(Markup('<div class="pair">{}</div>').format(Markup().join(cards)))
        if others := [each for each in perturbations if each.name not in examples.DEMO_PROBLEMS]:
            show.markup(html.macros().facts([(title(each.name), _meaning(each)) for each in others]))


def _worst(show: Canvas, scope: Scope, chosen: pd.DataFrame, by: str) -> None:
    parts = show.board.breakdowns.parts(scope, by)
    may_be_hurt = parts.loc[parts["pdr_max"].fillna(parts["pdr"]) > 0, "run_id"]
    worst = show.board.breakdowns.worst_parts(scope, by)
    worst = worst[worst["run_id"].isin(chosen["run_id"])]
    if worst.empty:
        return
    show.header("What hurts each of them most")
    if left_out := answers.left_out_of_pdr(parts[parts["run_id"].isin(chosen["run_id"])], by):
        show.caption(left_out)
    is_hurt = worst["run_id"].isin(may_be_hurt)
    if is_hurt.any():
        shown = ["name", by, "pdr", "seed_accuracy", "variant_accuracy", "pairs", "prompt", "source"]
        show.table(worst[is_hurt], shown, "worst", f"Each model's worst {by}", show.address.report)
    if not is_hurt.all():
        change = "change with a PDR" if left_out else "change"
        show.caption(f"No {change} lowers the accuracy of {listed(list(worst.loc[~is_hurt, 'name']), 'or')}.")


def _missing_fact(show: Canvas, scope: Scope) -> None:
    rows = show.board.breakdowns.missing_fact(scope)
    if rows.empty:
        return
    show.header("Does it notice a missing fact?")
    show.caption(
        f"Under {listed([in_a_sentence(part) for part in dict.fromkeys(rows['perturbation'])])}, over all answered "
        "items. A model that always abstains would score 100%, so read the two together."
    )
    shown = ["name", "perturbation", "critical_accuracy", "false_abstention", "noticed_but_guessed", "items", "prompt"]
    if rows["perturbation"].nunique() == 1:
        shown.remove("perturbation")
    show.table(rows, shown, "missing-fact", "Accuracy where a fact is missing", show.address.report)


def _meaning(perturbation: Perturbation) -> str:
    sentences = [perturbation.description or "Its benchmark does not describe it."]
    if perturbation.unanswerable:
        sentences.append("The right response says that there is no answer.")
    if perturbation.perspective != perturbation.name:
        sentences.append(f"Perspective: {in_a_sentence(perturbation.perspective)}.")
    return " ".join(sentences)


def _spread(show: Canvas, scope: Scope, chosen: pd.DataFrame) -> None:
    rows = show.board.profiles.spreads(chosen, scope)
    if rows.empty:
        return
    show.header("How far does accuracy move between instance sets?")
    originals = [name for name in ("seed_accuracy", "gsm8k_accuracy") if rows[name].notna().any()]
    caption = "Each dot is one set, with one instance of every template of which the run answered all instances."
    if originals:
        caption += " A GSM8K score to the right of most dots means that the model does better on the original wording."
    show.caption(caption)
    for part in dict.fromkeys(rows["perturbation"]):
        own = rows[rows["perturbation"] == part]
        show.heading(title(part), "", colours.of_parts(own)[part])
        show.chart(spread.boxes(own), f"spread {part}", "Each chosen model's accuracy on each instance set")
    with show.fold("These figures as a table", is_open=False):
        shown = ["name", "perturbation", "instance", "accuracy", *originals]
        show.table(rows, shown, "spread", "Accuracy on each instance set")


def _bars(
    show: Canvas, runs: pd.DataFrame, rows: pd.DataFrame, parts: dict[str, str], metric: str, by: str, leads: Leads
) -> None:
    drawn = captions.intervals(rows, metric), captions.hatching(rows), captions.selecting(rows, leads)
    show.caption(captions.joined(f"{_MEANINGS[metric]}. Colour follows the perspective.", *drawn))
    # A wide frame is slow to split into panels.
    rows = rows.filter(regex=f"^(run_id|name|block|pairs|solved_seeds|perturbation|perspective|{metric}(_.+)?)$")
    scale = breakdowns.value_range(rows, metric)
    alt = f"{column(metric).header} of the chosen models under one {by}"
    with show.multiples():
        for part in parts:
            with show.panel():
                _part_heading(show, part, parts[part])
                chart = breakdowns.perturbation_bars(runs, rows[rows[by] == part], part, metric, scale)
                show.chart(chart, f"bars {part}", alt, partial(leads.counted, rows, metric), download=False)
    show.chart_downloads(partial(breakdowns.all_perturbation_bars, runs, rows, by, metric), "perturbations")


def _token_bars(show: Canvas, rows: pd.DataFrame, parts: dict[str, str], by: str, leads: Leads) -> None:
    def lead(row: Row) -> Address:
        return leads.items(row["run_id"], row[by], by)

    lines = captions.intervals(rows, "tokens", drawn_as="Small figures and lines")
    show.caption(captions.joined(column("tokens").help or "", lines))
    longest = html_tables.full_bar(rows, "tokens")
    with show.multiples():
        for part in dict.fromkeys(rows[by]):
            with show.panel():
                _part_heading(show, part, parts[part])
                own = tables.records(rows[rows[by] == part])
                show.markup(html.render("lengths.html", rows=own, by=by, lead=lead, longest=longest))


def _part_heading(show: Canvas, part: str, perspective: str) -> None:
    group = title(perspective) if perspective != part else ""
    show.heading(title(part), group, colours.of_part(part, perspective))


def pairs(show: Canvas, scope: Scope, chosen: pd.DataFrame, part: str, unit: str) -> None:
    rows, leads = chosen, show.leads(scope)
    if part != "all":
        parts = show.board.leaderboard.named(scope, by="perturbation")
        rows = parts[(parts["perturbation"] == part) & parts["run_id"].isin(chosen["run_id"])]
    counted = rows.dropna(subset="both_correct")
    if counted.empty:
        show.notice("No chosen model has pair counts here. They come with a run that answers seeds and their variants.")
    else:
        show.answer(answers.kept_pairs(counted))
        show.caption(captions.joined(_A_PAIR, captions.selecting(counted, leads)))
        show.chart(
            overview.pair_stacks(counted, unit == "shares"),
            "pairs",
            "The four pair categories of each model",
            lambda run_id, category: leads.items(run_id, None if part == "all" else part, category=category),
        )
        _pair_table(show, counted, unit == "shares")
    show.reasons(rows[rows["both_correct"].isna()])
    show.flaws(counted)


def _pair_table(show: Canvas, rows: pd.DataFrame, as_shares: bool) -> None:
    """The chart has no room for the label of a small category, so all four stand here."""
    categories = list(CATEGORIES)
    if as_shares:
        shares = rows[categories].div(rows["pairs"].astype(float), axis="index").add_suffix("_share")
        rows, categories = rows.join(shares), list(shares.columns)
    unknown = ["unknown"] if rows["unknown"].gt(0).any() else []  # Then the categories do not add up.
    shown = ["name", "pairs", *categories, *unknown, "asp", "prompt", "benchmark", "source"]
    show.table(rows, shown, "pairs", "Shares of pairs" if as_shares else "Pair counts", show.address.report)


def prompts(show: Canvas, scope: Scope, everything: pd.DataFrame, subject: str, view: str) -> None:
    """`everything` is `Prompts.accuracies`, of which one subject is charted."""
    leads = show.leads(scope)
    accuracies = everything[everything["subject"] == subject]
    differences = show.board.prompts.against_cot(accuracies, scope)
    published = (accuracies["source"] == PUBLISHED).all()
    show.answer(answers.best_prompt(differences))

    rows = differences if view == "delta" else accuracies
    if not rows.empty:
        about = ""
        if published:
            about = "The paper's figures, from small subsets that may differ between prompts."
        elif view == "delta":
            about = "Accuracy minus chain of thought's on the pairs that both runs answered."
        selecting = "" if view == "delta" else captions.selecting(rows, leads)
        show.caption(captions.joined(about, captions.intervals(rows, view), selecting))
        lead = partial(leads.against_cot, accuracies) if view == "delta" else partial(leads.counted, rows, "accuracy")
        caption = f"{PROMPT_VIEWS[view]} by prompt"
        show.chart(breakdowns.prompt_bars(rows, view), "prompts", f"{caption} and perturbation", lead)
        tests = ["p_value", "chance"] if view == "delta" and "chance" in rows else []
        show.notes_on_tests(rows)
        with show.fold("These figures as a table", is_open=bool(tests)):
            show.table(rows, ["prompt", "perturbation", view, *tests], "prompts", caption)

    caption = "All models and prompts: accuracy in percent"
    show.header(caption)
    grid = show.board.prompts.grid(everything)
    for table in html_tables.heat_tables(grid, "perturbation", "accuracy", show.address, caption, grid):
        show.drawn(table)
    show.chart_downloads(partial(breakdowns.heat_map, grid, "perturbation", "accuracy"), "heatmap")
    if (everything["source"] == PUBLISHED).any():
        for note in studies.notes(studies.behind(show.board, everything["run_id"].tolist()), "prompts"):
            show.caption(note)


def about(show: Canvas) -> None:
    notes = studies.notes(show.board.studies(), "models")
    show.markup(html.render("about.html", published_notes=notes, is_static=show.address.is_static))
