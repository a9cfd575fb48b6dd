"""What `run` and `perturb` share: a model at an endpoint or on this machine, and the options that name it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from gsmboard.cli.common import COUNT, by_name, finite, require_train_extra, together
from gsmboard.progress import write_message

if TYPE_CHECKING:
    from gsmboard.runner.journal import Journal
    from gsmboard.runner.plan import Plan
    from gsmboard.train.local import LocalModel

INTERRUPTED = 130
Progress = Callable[[int], object]


model_options = together(
    click.option("--model", help="The model's name at the endpoint. With --local, its name on the board."),
    click.option("--base-url", metavar="URL", help="The endpoint's address, as in http://localhost:11434/v1."),
    click.option("--local", metavar="MODEL", help="Run this Hub model or folder on this machine, with no server."),
)
request_options = together(
    click.option("--max-tokens", type=COUNT, default=1024, help="The most tokens in a response."),
    click.option(
        "--setting",
        "settings",
        multiple=True,
        metavar="NAME=VALUE",
        callback=by_name,
        help="A further setting, such as top_p=0.9; may be repeated. The help of `gsmboard run` lists them.",
    ),
    click.option(
        "--api-key-env",
        metavar="NAME",
        help="The environment variable that holds the key. The default is OPENAI_API_KEY, which is sent only to "
        "OpenAI, to this machine and to $OPENAI_BASE_URL.",
    ),
    click.option("--concurrency", type=click.IntRange(1, 1000), default=8, help="How many requests to send at a time."),
    click.option(
        "--timeout",
        type=click.FloatRange(min=0, min_open=True),
        default=600,
        callback=finite,
        help="Seconds to wait for a whole reply.",
    ),
    click.option("--retries", type=click.IntRange(min=0), default=6, help="How often to retry a failed request."),
    click.option("--batch-size", type=COUNT, default=32, help="With --local, how many responses to write at a time."),
    click.option("--dry-run", is_flag=True, help="Show the prompt and the number of requests, and send nothing."),
)


@dataclass
class Model:
    """A model to ask. Each field but the last is the option of the same name."""

    model: str | None
    base_url: str | None
    local: str | None
    api_key_env: str | None
    concurrency: int
    timeout: float
    retries: int
    batch_size: int
    key_option: str = "--api-key-env"  # The option that gave `api_key_env`, for messages.

    def __post_init__(self) -> None:
        from gsmboard.runner.address import Address

        if self.local is None and (self.base_url is None or self.model is None):
            raise click.UsageError(
                "Give --model and --base-url for an endpoint, or --local for a model on this machine."
            )
        self._address: Address | None = None
        if self.local is None:
            self._address = Address(self.base_url or "", self.api_key_env, self.key_option)
        else:
            require_train_extra()
        self._loaded: LocalModel | None = None
        self._noticed: set[str] = set()

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> "Model":
        """The model's options are removed from `options`."""
        return cls(**{field.name: options.pop(field.name) for field in fields(cls) if field.name in options})

    @property
    def url(self) -> str | None:
        """The endpoint's address without its secrets, or None for a local model."""
        return self._address.url if self._address else None

    def plan(self, prompt: str | None, **options: Any) -> "Plan":
        from gsmboard.formats.settings import SERVED_BY
        from gsmboard.runner.plan import Plan

        if self.local is None:
            return Plan.of(model=self.model or "", prompt=prompt or "cot", **options)
        if SERVED_BY in options["settings"]:
            raise click.UsageError(f"The setting {SERVED_BY} is for a router, not for --local. Leave it out.")
        from gsmboard.train.local import plan_locally

        found, plan = plan_locally(self.local, model=self.model, prompt=prompt, **options)
        self._loaded = self._loaded or found
        return plan

    def fill(self, plan: "Plan", journal: "Journal", progress: Progress) -> None:
        """Ask for the responses that the journal lacks."""
        if self._address is None:
            from gsmboard.train.local import answer_all

            assert self._loaded, "Planning finds the model."
            return answer_all(plan, self._loaded, self.batch_size, journal, progress)
        from gsmboard.runner.asking import ask_all
        from gsmboard.runner.endpoint import Endpoint
        from gsmboard.runner.routing import Routing

        routing = Routing(self._address.url, plan.model, plan.chosen_provider, journal.providers)
        endpoint = Endpoint(self._address, plan, routing, timeout=self.timeout, retries=self.retries)
        try:
            return ask_all(plan, endpoint, journal, self.concurrency, progress)
        finally:
            self._notify("refuses", endpoint.refused)
            self._notify("ignores", endpoint.ignored)

    def _notify(self, verb: str, settings: set[str]) -> None:
        for name in sorted(settings - self._noticed):
            write_message(f"The endpoint {verb} {name}, so its own default applied, and none is recorded.")
            self._noticed.add(name)


def refuse_idle_options(models: Sequence[Model]) -> None:
    """Refuse an option that would do nothing, since it shows a misunderstanding."""
    idle = {}
    if all(model.local is None for model in models):
        idle["batch_size"] = "--local"
    if models[0].local is not None:
        idle |= dict.fromkeys(("base_url", "api_key_env"), "an endpoint, not for --local")
    if all(model.local is not None for model in models):
        idle |= dict.fromkeys(("concurrency", "timeout", "retries"), "an endpoint, not for --local")
    for name, purpose in idle.items():
        if click.get_current_context().get_parameter_source(name) is not ParameterSource.DEFAULT:
            raise click.UsageError(f"--{name.replace('_', '-')} is for {purpose}. Leave it out.")


def show_prompt(plan: "Plan", question: str) -> None:
    for message in plan.prompt.messages(question):
        click.echo(f"[{message['role']}]\n{message['content']}\n")
