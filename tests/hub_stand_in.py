"""A loopback stand-in for the Hugging Face Hub: enough of its HTTP API for the real client."""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

_API = re.compile(r"/api/(dataset|space)s/([^/]+/[^/]+)(?:/([\w-]+)(?:/([^/]+))?)?.*")
_FILE = re.compile(r"/(dataset|space)s/([^/]+/[^/]+)/resolve/([^/]+)/(.+)")


@dataclass
class Repo:
    private: bool = False
    files: dict = field(default_factory=dict)
    commits: list = field(default_factory=list)
    variables: dict = field(default_factory=dict)
    secrets: dict = field(default_factory=dict)

    @property
    def sha(self):
        return hashlib.sha1(repr(self.commits).encode()).hexdigest()


def blob_id(data):
    return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()


class Hub(ThreadingHTTPServer):
    """`faults` holds (part of a path, fault) pairs, each used once: a status, "drop" or "drop after"."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.repos, self.faults, self.requests = {}, [], []
        self.writers = {"hf_login", "hf_space"}
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.environment = {"HF_ENDPOINT": self.url, "HF_HUB_DISABLE_XET": "1", "HF_HUB_OFFLINE": "0"}
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def dataset(self, name, files=None):
        return self.repos.setdefault(("dataset", name), Repo(files=files or {}))


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def handle_any(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        hub.requests.append((self.command, path))
        fault = next((fault for fault in hub.faults if fault[0] in path), None)
        if fault:
            hub.faults.remove(fault)
        length = int(self.headers.get("Content-Length") or 0)
        if fault and fault[1] == "drop":
            self.rfile.read(length // 2)
            return
        body = self.rfile.read(length)
        if fault and isinstance(fault[1], int):
            self.reply(fault[1], {"error": "a planned fault"}, {"Retry-After": "0"})
            return
        answer = self.answer(hub, path, body)
        if not fault:
            self.reply(*answer)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = handle_any

    def reply(self, status, content, headers=()):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **dict(headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def answer(self, hub, path, body):
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if path == "/api/validate-yaml":
            return 200, {}
        if self.command not in ("GET", "HEAD") and token not in hub.writers:
            return (403 if token else 401), {"error": "no permission to write"}
        if path == "/api/repos/create":
            return self.create(hub, json.loads(body))
        found = _FILE.fullmatch(path) or _API.fullmatch(path)
        repo = found and hub.repos.get(found.group(1, 2))
        if not repo or (repo.private and token not in hub.writers):
            return 404, {"error": "Repository not found"}, {"X-Error-Code": "RepoNotFound"}
        if found.re is _API:
            return self.about(repo, found, body)
        if (data := repo.files.get(found[4])) is None:
            return 404, {"error": "Entry not found"}, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": repo.sha}
        return 200, data, {"ETag": f'"{blob_id(data)}"', "X-Repo-Commit": repo.sha}

    def create(self, hub, asked):
        kind, name = asked["type"], f"{asked['organization']}/{asked['name']}"
        url = {"url": f"{hub.url}/{kind}s/{name}"}
        if (kind, name) in hub.repos:
            return 409, {"error": "You already created this repo", **url}
        hub.repos[kind, name] = Repo(private=bool(asked.get("private")) or asked.get("visibility") == "private")
        return 200, url

    def about(self, repo, found, body):
        action = found[3]
        if action in (None, "revision"):
            siblings = [{"rfilename": name} for name in repo.files]
            return 200, {"id": found[2], "sha": repo.sha, "private": repo.private, "siblings": siblings}
        if action == "tree":
            files = repo.files.items()
            return 200, [
                {"type": "file", "path": name, "size": len(data), "oid": blob_id(data)} for name, data in files
            ]
        if action == "preupload":
            files = json.loads(body)["files"]
            known = {name: blob_id(data) for name, data in repo.files.items()}
            plan = {"uploadMode": "regular", "shouldIgnore": False}
            return 200, {"files": [{"path": file["path"], "oid": known.get(file["path"]), **plan} for file in files]}
        if action == "commit":
            return self.commit(repo, found, [json.loads(line) for line in body.splitlines()])
        if action in ("variables", "secrets"):
            values = getattr(repo, action)
            if self.command == "POST":
                values[json.loads(body)["key"]] = json.loads(body)["value"]
            elif self.command == "DELETE":
                values.pop(json.loads(body)["key"], None)
            return 200, {key: {"value": value} if action == "variables" else {} for key, value in values.items()}
        if action == "settings":
            asked = json.loads(body)
            repo.private = bool(asked.get("private")) or asked.get("visibility") == "private"
            return 200, {}
        return 404, {"error": f"the stand-in has no {action}"}

    def commit(self, repo, found, lines):
        if lines[0]["value"].get("parentCommit", repo.sha) != repo.sha:
            return 412, {"error": "A commit has happened since."}
        for line in lines[1:]:
            if line["key"] == "file":
                repo.files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            else:
                repo.files.pop(line["value"]["path"])
        repo.commits.append(lines[0]["value"]["summary"])
        return 200, {"commitOid": repo.sha, "commitUrl": f"{self.server.url}/{found[1]}s/{found[2]}/commit/{repo.sha}"}
