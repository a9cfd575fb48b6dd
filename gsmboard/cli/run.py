"""From an endpoint or a local model to a row on the board."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gsmboard.cli import asking
from gsmboard.cli.asking import Model
from gsmboard.cli.common import COUNT, FILE, finite, local_catalog
from gsmboard.errors import GsmboardError
from gsmboard.progress import counting_bar, progress_bar
from gsmboard.wording import counted

if TYPE_CHECKING:
    from gsmboard.runner.journal import Journal
    from gsmboard.runner.plan import Plan


@click.command(context_settings={"show_default": True})
@asking.model_options
@click.option("--benchmark", required=True, help="A name from `gsmboard benchmark list`.")
@click.option(
    "--prompt",
    help="How to ask: cot, pot, ltm, complex, comp, plain, or a text file that holds {question}. The default is cot, "
    "or the prompt that a local model was trained with.",
)
@click.option(
    "--samples", type=click.IntRange(1, 4096), default=1, metavar="K", help="How many responses to each question."
)
@click.option(
    "--seeds",
    type=COUNT,
    metavar="N",
    help="Ask only the first N seeds and their variants, or the first N items of a benchmark without pairs.",
)
@click.option(
    "--out",
    "-o",
    type=FILE,
    help="The results JSONL to write or resume. By default, named after model, benchmark and prompt.",
)
@click.option(
    "--temperature",
    type=click.FloatRange(min=0),
    callback=finite,
    help="The sampling temperature. The default is 0, or 0.7 with several samples.",
)
@asking.request_options
def run(benchmark: str, out: Path | None, dry_run: bool, **options: Any) -> None:
    """Ask a model at an OpenAI-compatible endpoint, or a local one, and add its run to the board.

    Run the same command again to resume.

    The URL, --concurrency, --timeout and --seeds may change on resuming. Another model, benchmark, setting, number of
    samples or prompt needs another --out. A larger --seeds makes a new run beside the smaller one.

    \b
    --setting                                              At an endpoint  With --local
    top_p, top_k, min_p, repetition_penalty, seed          sent            applied
    frequency_penalty, presence_penalty, reasoning_effort  sent            refused
    revision, dtype, thinking                              only recorded   applied
    quantisation, backend                                  only recorded   refused
    shots, shots_source                                    only recorded   only recorded

    seed grows with the sample's number, so that samples differ. Ollama ignores top_k, min_p and repetition_penalty, and
    Anthropic ignores seed, reasoning_effort and the penalties. Those settings get a warning and are not recorded. Any
    other server is taken to apply what it accepts.

    --setting served_by=deepinfra chooses a router's provider, with no fallback. On OpenRouter, only a full name such as
    deepinfra/fp8 keeps to one of the provider's endpoints.
    """
    from gsmboard import ingestion
    from gsmboard.runner.journal import Journal

    model = Model.taken_from(options)
    asking.refuse_idle_options([model])
    plan = model.plan(benchmark=local_catalog().benchmarks.load(benchmark), **options)
    out = out or plan.default_path
    if dry_run:
        _preview(plan, Journal(out, plan), model.url)
        return
    with Journal.appending(out, plan) as journal:
        _ask(plan, journal, model)
    _summarise(journal)
    with progress_bar("Grading") as progress:
        reports = ingestion.ingest(out, benchmark=benchmark, progress=progress)
    click.echo("\n\n".join(report.text() for report in reports))


def _preview(plan: "Plan", journal: "Journal", url: str | None) -> None:
    open_items = [item for item in plan.items if journal.missing(item)]
    asking.show_prompt(plan, (open_items or plan.items)[0].question)
    missing = sum(len(journal.missing(item)) for item in open_items)
    click.echo(f"Settings: {', '.join(f'{name}={value}' for name, value in plan.settings.items())}")
    asked = f"{counted(len(open_items), 'request')} like this to {url or 'the local model'}"
    click.echo(f"{asked}, for {counted(missing, 'response')}.")
    if url and missing > len(open_items):
        click.echo(f"An endpoint that gives one sample at a time needs {counted(missing, 'request')}.")
    click.echo(f"They go to {journal.path}, which holds {counted(len(journal), 'response')}.")


def _ask(plan: "Plan", journal: "Journal", model: Model) -> None:
    total = len(plan.items) * plan.samples
    done = total - sum(len(journal.missing(item)) for item in plan.items)
    if done:
        click.echo(f"Resuming {journal.path}: {done:,} of {counted(total, 'response')} are there.", err=True)
    try:
        with counting_bar("Asking", total, "response", done) as bar:
            model.fill(plan, journal, bar.update)
    except KeyboardInterrupt:
        kept = counted(len(journal), "response")
        click.echo(f"Interrupted, with {kept} in {journal.path}. Run the same command to go on.", err=True)
        sys.exit(asking.INTERRUPTED)
    except GsmboardError as error:
        if not len(journal):
            raise
        command = shlex.join(["gsmboard", "ingest", str(journal.path), "--benchmark", plan.benchmark.name])
        raise GsmboardError(
            f"{error}\nNothing was graded. {journal.path} keeps {counted(len(journal), 'response')}; "
            f"to add them to the board, with the failed requests as unknown verdicts: {command}"
        ) from None


def _summarise(journal: "Journal") -> None:
    click.echo(f"{journal.path} holds {counted(len(journal), 'response')}.")
    for provider in filter(None, journal.providers):
        click.echo(f"All of them came from the provider {provider}.")
    if usage := journal.usage:
        click.echo(f"Tokens: {usage['prompt_tokens']:,} in prompts, {usage['completion_tokens']:,} in responses.")
    if journal.cut_off:
        share = journal.cut_off / len(journal)
        click.echo(f"Cut off at the token limit: {journal.cut_off:,} ({share:.1%}). --max-tokens sets it.")
    for reason, questions in journal.left_out.items():
        click.echo(f"Unknown, and not counted as wrong: {counted(questions, 'question')} {reason}.")
    click.echo()
