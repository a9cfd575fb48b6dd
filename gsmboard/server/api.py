"""The HTTP API. Streamlit gives these routes no size limit, login or cross-site check, so they bring their own."""

import json
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MultiDict, UploadFile
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route

from gsmboard import ingestion
from gsmboard.benchmarks.registry import DownloadError
from gsmboard.disk import UnreadableFileError
from gsmboard.errors import GsmboardError, InputError, OutOfMemoryError
from gsmboard.formats import ROLES, FieldMap, Upload
from gsmboard.formats.limits import LimitError
from gsmboard.hub.calls import HubError
from gsmboard.pipeline.asking import NeedsChoiceError
from gsmboard.pipeline.read import Options
from gsmboard.reports import tables
from gsmboard.scope import Scope
from gsmboard.server import access
from gsmboard.server.service import Service, current_service
from gsmboard.store.finding import UnknownRunError
from gsmboard.store.runs import PUBLISHED, StoreWriteError

_STATUSES = {
    access.NotSignedInError: 401,
    access.ForbiddenError: 403,
    UnknownRunError: 404,
    access.TooLargeError: 413,
    LimitError: 413,
    access.TooOftenError: 429,
    UnreadableFileError: 500,
    DownloadError: 503,
    HubError: 503,
    OutOfMemoryError: 503,
    StoreWriteError: 507,
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "600"}, 503: {"Retry-After": "60"}}
_CHOICES = ("benchmark", "grader", "decoding", "reward", "reward_model")
_SCOPE_PARAMETERS = (*_CHOICES, "without_critical_thinking", "without_suspects")
_MAP_PARAMETERS = ("column", "rows", "folders", "where", "seed_where")
_POST_PARAMETERS = ("model", "prompt", "benchmark", "into", "filename", "dry_run", *_MAP_PARAMETERS)
_MOST_FILES, _MOST_FIELDS = 50, 100


def routes(listening_on: Callable[[], str | None]) -> list[Mount]:
    async def runs(request: Request) -> Response:
        if request.method == "POST":
            return await _submit(request)
        rows = await run_in_threadpool(_rows, request)
        return _json([row for row in rows if row["source"] != PUBLISHED])

    endpoints = [
        Route("/v1/leaderboard", lambda request: _json(_rows(request, "by"))),
        Route("/v1/runs", runs, methods=["GET", "POST"], max_body_size=access.Policy.from_environment().upload_bytes),
        Route("/v1/runs/{id}", _run),
    ]
    handled = (GsmboardError, HTTPException, ClientDisconnect, Exception)
    api = Starlette(
        routes=endpoints,
        middleware=[Middleware(BaseHTTPMiddleware, dispatch=_explain_body_limit)],
        exception_handlers=dict.fromkeys(handled, error_response),
    )
    api.state.listening_on = listening_on
    return [Mount("/api", api)]


async def _explain_body_limit(request: Request, call_next: RequestResponseEndpoint) -> Response:
    """Starlette refuses a declared length in plain text, and does not ask the exception handlers."""
    response = await call_next(request)
    if response.status_code == 413 and response.headers["content-type"] != "application/json":
        return error_response(request, current_service().too_large())
    return response


def _is_local(request: Request) -> bool:
    client = request.client.host if request.client else None
    return current_service().policy.is_local(request.app.state.listening_on(), client, request.headers)


def _json(content: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    headers = {"X-Content-Type-Options": "nosniff", **(headers or {})}
    return Response(json.dumps(content, allow_nan=False), status, headers, "application/json")


def error_response(_request: object, error: Exception) -> Response:
    if isinstance(error, HTTPException) and error.status_code == 413:
        error = current_service().too_large()
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code, dict(error.headers or {}))
    if isinstance(error, ClientDisconnect):
        return _json({"error": "The upload was cut off. Send it again."}, 400)
    if not isinstance(error, GsmboardError):
        return _json({"error": "The board failed. Its log has the details."}, 500)
    if isinstance(error, NeedsChoiceError):
        return _json(_question(error), 422)
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)
    place = {"file": error.file, "line": error.line} if isinstance(error, InputError) else {}
    message = current_service().for_visitors(str(error))
    return _json({"error": message, **place}, status, _HEADERS.get(status))


def _question(question: NeedsChoiceError) -> dict[str, Any]:
    remedy = "Send it again with the parameters of a choice, or with your own column, rows, folders, where, seed_where."
    choices = [choice.to_dict() | {"parameters": _parameters_of(choice.field_map)} for choice in question.choices]
    place = {"file": question.file, "line": question.line}
    return {"error": f"{question.file}: {question.cause}. {remedy}", **place, **question.to_dict(), "choices": choices}


def _parameters_of(field_map: FieldMap) -> dict[str, Any]:
    """The parameters that give this map. A list stands for a parameter that is repeated."""
    keywords = field_map.keywords()
    columns = keywords.pop("columns", {})
    return {"column": [f"{role}={path}" for role, path in columns.items()], **keywords}


def _field_map(given: MultiDict) -> FieldMap:
    columns: dict[str, str] = {}
    for text in filter(None, given.getlist("column")):
        role, equals, path = text.partition("=")
        if role not in ROLES or not equals:
            raise GsmboardError(f"Write column as ROLE=PATH, where ROLE is one of {', '.join(ROLES)}.")
        if columns.setdefault(role, path) != path:
            raise GsmboardError(f"The role {role} is given two paths. Give it one.")
    where = [text for text in given.getlist("where") if text]
    seed_where = [text for text in given.getlist("seed_where") if text]
    return FieldMap.of(columns, given.get("rows"), given.get("folders"), where, seed_where)


def _parameters(pairs: Iterable[tuple[str, str]], allowed: tuple[str, ...]) -> MultiDict:
    """A misspelt parameter is refused, as it would give a figure or an action other than the one that was meant."""
    given = MultiDict([(name.replace("-", "_"), value) for name, value in pairs])
    if unknown := sorted(given.keys() - set(allowed)):
        raise GsmboardError(f"There is no parameter {unknown[0]!r}. Use {', '.join(allowed)}.")
    return given


def _flag(given: MultiDict, name: str) -> bool:
    value = given.pop(name, "false").lower()
    if value not in ("", "1", "true", "yes", "0", "false", "no"):
        raise GsmboardError(f"{name} must be true or false.")
    return value in ("", "1", "true", "yes")


def _rows(request: Request, *more: str) -> list[dict[str, Any]]:
    given = _parameters(request.query_params.items(), (*_SCOPE_PARAMETERS, *more))
    service = current_service()
    board = service.board if _is_local(request) else service.public_board
    chosen: dict[str, Any] = {name: given[name] for name in _CHOICES if name in given}
    scope = Scope(**chosen, critical_thinking=not _flag(given, "without_critical_thinking"))
    if _flag(given, "without_suspects"):
        scope = board.benchmark_errors.without_suspects(scope)
    return tables.records(board.table(scope, by=given.get("by")))


def _run(request: Request) -> Response:
    for row in _rows(request):
        if row["run_id"] == request.path_params["id"]:
            return _json(row)
    raise UnknownRunError("No run on the board has this id. /api/v1/runs lists them.")


def _identity(request: Request, service: Service, local: bool) -> access.Identity:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and (who := service.policy.by_token(token)):
        return who
    if local and not (token and service.policy.owner_token):
        return access.LOCAL
    if not service.policy.owner_token:
        raise access.ForbiddenError("Publishing through the API is off. The owner can set GSMBOARD_OWNER_TOKEN.")
    raise access.NotSignedInError("Give the owner's token, as in: Authorization: Bearer TOKEN")


async def _submit(request: Request) -> Response:
    service = current_service()
    who = _identity(request, service, _is_local(request))
    given = _parameters(request.query_params.multi_items(), _POST_PARAMETERS)
    uploads = await _uploads(request, given)
    dry_run = _flag(given, "dry_run")

    def grade_and_publish() -> Response:
        into = service.catalog.find(given["into"]) if given.get("into") else None
        model, prompt, benchmark = (given.get(name) or None for name in ("model", "prompt", "benchmark"))
        options = Options(model, prompt, benchmark, _field_map(given))
        prepared = service.prepare(uploads, options, into, who.id, is_owner=who.owner)
        if dry_run:
            reports = ingestion.preview(prepared, service.board)
        else:
            service.publish(prepared, who)
            reports = ingestion.with_figures(prepared, service.board)
        created = any(report.status in ("added", "restored") for report in reports)
        return _json([report.to_dict() for report in reports], 201 if created else 200)

    return await run_in_threadpool(grade_and_publish)


async def _uploads(request: Request, given: MultiDict) -> list[Upload]:
    """The body as one file, or a form's files. The form's other fields are added to `given`."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        return [Upload(PurePosixPath(given.get("filename") or "upload").name, await request.body())]
    async with request.form(max_files=_MOST_FILES, max_fields=_MOST_FIELDS) as form:
        texts = ((name, text) for name, text in form.multi_items() if isinstance(text, str))
        for name, text in _parameters(texts, _POST_PARAMETERS).multi_items():
            given.append(name, text)
        files = [value for _, value in form.multi_items() if isinstance(value, UploadFile)]
        return [Upload(PurePosixPath(file.filename or "upload").name, await file.read()) for file in files]
