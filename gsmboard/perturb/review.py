"""The review page. It listens on this machine alone, and is no part of a board."""

import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple, get_args

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from gsmboard.benchmarks.perturbations import named
from gsmboard.errors import GsmboardError
from gsmboard.perturb import summary
from gsmboard.perturb.candidates import Version, answer_of
from gsmboard.perturb.decisions import Action, Decision, Reviewed
from gsmboard.perturb.problems import MalformedError, Problem
from gsmboard.perturb.workspace import Workspace
from gsmboard.reports import html, marking

_PAGE = Path(__file__).parent / "page"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; style-src 'self' 'unsafe-inline'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
}


class _Undoable(NamedTuple):
    number: int
    version: Version
    was_accepted: bool


class Review:
    """One reviewer's pass over all candidates, or blind over a random sample of those that others have decided on."""

    def __init__(self, workspace: Workspace, reviewer: str, sample: int | None = None) -> None:
        self.workspace = workspace
        self.reviewer = reviewer
        self.is_blind = sample is not None
        rows = workspace.rows()
        rows = sorted(rows, key=_by_doubt) if sample is None else self._sampled(rows, sample)
        # The order is fixed from the start, so that nothing moves while the reviewer works.
        self._queue = [row.version.candidate.id for row in rows]
        self._latest: list[str] = []  # The variants accepted or rejected since the start or the last edit, in order.
        self._template = html.environment(_PAGE).get_template("review.html")

    def app(self) -> Starlette:
        routes = [
            Route("/", lambda _request: self._to_next()),
            Route("/summary", self._summary),
            Route("/variant/{id}", self._variant),
            Route("/variant/{id}", self._decide, methods=["POST"]),
            Mount("/page", StaticFiles(directory=_PAGE)),
        ]
        # Another site must not read the problems by pointing its own name at this machine.
        hosts = Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
        failures: dict[Any, Any] = dict.fromkeys((GsmboardError, OSError), _failure)
        return Starlette(routes=routes, middleware=[hosts], exception_handlers=failures)

    def _sampled(self, rows: Sequence[Reviewed], size: int) -> list[Reviewed]:
        def reviewers(row: Reviewed) -> set[str]:
            return {name for verdicts in row.history.values() for name in verdicts}

        def place(row: Reviewed) -> tuple[bool, bytes]:
            """The variants that this reviewer has judged come first, and the others in a fixed random order."""
            chance = hashlib.sha256(f"{self.reviewer} {row.version.candidate.id}".encode(errors="replace")).digest()
            return self.reviewer not in reviewers(row), chance

        # A malformed reply can only be rejected, which would count as agreement.
        pool = [row for row in rows if row.version.variant and reviewers(row) - {self.reviewer}]
        if not pool:
            raise GsmboardError(
                f"A sample checks what others have decided, and nobody but {self.reviewer} has. Give --reviewer your "
                "own name, or review without --sample."
            )
        return sorted(pool, key=place)[:size]

    def _rows(self) -> dict[str, Reviewed]:
        rows = {row.version.candidate.id: row for row in self.workspace.rows()}
        return {each: rows[each] for each in self._queue if each in rows}

    def _is_open(self, row: Reviewed) -> bool:
        return self.reviewer not in row.verdicts if self.is_blind else not row.verdicts

    def _to_next(self, after: str | None = None) -> Response:
        """Redirect to the next open variant, wrapping round at the end, or else to the summary."""
        rows = self._rows()
        ids = list(rows)
        start = ids.index(after) + 1 if after in ids else 0
        for candidate_id in ids[start:] + ids[:start]:
            if self._is_open(rows[candidate_id]):
                return RedirectResponse(f"/variant/{candidate_id}", 303, _HEADERS)
        return RedirectResponse("/summary", 303, _HEADERS)

    def _summary(self, _request: Request) -> Response:
        rows, every = self._rows(), self.workspace.rows()
        return self._page(
            rows,
            row=None,
            previous=f"/variant/{list(rows)[-1]}" if rows else None,
            standing=summary.standing(self.workspace, every),
            flattery=summary.flattery(every),
            command=summary.add_command(self.workspace),
        )

    def _variant(self, request: Request) -> Response:
        rows = self._rows()
        wanted = request.path_params["id"]
        row = rows.get(wanted)
        if row is None:
            return self._to_next()
        candidate, variant = row.version
        at = list(rows).index(wanted)
        places = [None, *(f"/variant/{each}" for each in rows), "/summary"]
        solutions = []
        if variant and candidate.was_solved_as(variant):
            for solution in candidate.solutions:
                verdict = solution.against(variant.answer)
                spans = [verdict.span] if verdict.span else []
                solutions.append((verdict.correct, answer_of(verdict), marking.marked(solution.text, spans)))
        return self._page(
            rows,
            row=row,
            number=at + 1,
            previous=places[at],
            following=places[at + 2],
            perturbation=named(candidate.perturbation),
            changed=variant and marking.changes(candidate.seed.question, variant.question),
            checks=row.version.checks,
            solutions=solutions,
            verdicts={name: said for name, said in row.verdicts.items() if name == self.reviewer or not self.is_blind},
        )

    async def _decide(self, request: Request) -> Response:
        own_origin = f"http://{request.url.netloc}"
        if request.headers.get("origin", own_origin) != own_origin:
            return PlainTextResponse("Decisions are taken from the review page alone.", 403)
        form = {name: value for name, value in (await request.form()).items() if isinstance(value, str)}
        wanted, action = request.path_params["id"], form.get("action")
        with self.workspace.changing():
            row = self._rows().get(wanted)
            if row is None or form.get("version") != row.version.id:
                return PlainTextResponse("This variant was changed elsewhere. Reload the page, and read it again.", 409)
            try:
                edited = _edited(row.version, action, form)
            except MalformedError as error:
                return PlainTextResponse(str(error), 422)
            if action != "edit" or edited != row.version.variant:
                now = datetime.now(UTC).isoformat(timespec="seconds")
                self.workspace.append(Decision(wanted, row.version.id, self.reviewer, action, now, edited))  # type: ignore[arg-type]
        if action == "edit":  # Straight after an edit, Undo must not take back a decision on another variant.
            self._latest.clear()
        elif action != "undo":
            self._latest.append(wanted)
        if action in ("edit", "undo"):  # An edit is accepted only once its checks have been seen.
            return RedirectResponse(f"/variant/{wanted}", 303)
        return self._to_next(wanted)

    def _undoable(self, rows: dict[str, Reviewed], shown: Reviewed | None) -> _Undoable | None:
        """The reviewer's decision on the variant that is shown, or else their latest, since a decision moves on."""
        ids = [shown.version.candidate.id] if shown else []
        for candidate_id in (*ids, *reversed(self._latest)):
            row = rows.get(candidate_id)
            if row and self.reviewer in row.verdicts:
                return _Undoable(list(rows).index(candidate_id) + 1, row.version, row.verdicts[self.reviewer])
        return None

    def _page(self, rows: dict[str, Reviewed], row: Reviewed | None, **values: Any) -> Response:
        decided = sum(not self._is_open(row) for row in rows.values())
        values |= {
            "review": self,
            "row": row,
            "undoable": self._undoable(rows, row),
            "decided": decided,
            "total": len(rows),
            "stylesheet": html.stylesheet("document.css"),
        }
        return HTMLResponse(self._template.render(values), headers=_HEADERS)


def _edited(version: Version, action: str | None, form: dict[str, str]) -> Problem | None:
    if action not in get_args(Action):
        raise MalformedError("Accept, reject, edit or undo.")
    if action == "accept" and version.variant is None:
        raise MalformedError("The reply holds no problem to accept. Edit it, or reject it.")
    if action != "edit":
        return None
    return Problem.of(form.get("question", ""), form.get("solution", ""), form.get("answer", ""))


def _by_doubt(row: Reviewed) -> int:
    """Variants that failed a check come first, then malformed replies, then variants that passed."""
    candidate = row.version.candidate
    if candidate.variant is None:
        return 1
    as_written = Version(candidate, candidate.variant)  # An edit must not move a variant.
    return 2 if as_written.passes else 0


def _failure(_request: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), 500)
