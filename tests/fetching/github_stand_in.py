"""A loopback server that has one commit's files, at the paths of GitHub's file host and of its API."""

import hashlib
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


def blob(data):
    return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()


class Asked(NamedTuple):
    path: str  # In the repository, or "list".
    headers: dict


class GitHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repository = self.commit = None
        self.files = {}
        self.sent_instead = {}  # Other bytes than the listed file's.
        self.cuts = {}  # For a path, how many bytes each of the next replies has before its connection ends.
        self.statuses = {}
        self.takes_ranges = True
        self.states_lengths = True
        self.asked = []

    def ranges(self, path):
        return [each.headers.get("Range") for each in self.asked if each.path == path]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        is_list = self.path == f"/repos/{server.repository}/git/trees/{server.commit}?recursive=1"
        path = "list" if is_list else self.path.removeprefix(f"/{server.repository}/{server.commit}/")
        server.asked.append(Asked(path, dict(self.headers)))
        if path in server.statuses:
            self.reply(server.statuses[path])
        elif is_list:
            tree = [{"path": "runs", "type": "tree", "sha": "0" * 40}]
            tree += [{"path": name, "sha": blob(data), "size": len(data)} for name, data in server.files.items()]
            self.reply(200, json.dumps({"tree": tree, "truncated": False}).encode())
        elif path in server.files:
            self.send_file(path)
        else:
            self.reply(404)

    def send_file(self, path):
        data = self.server.sent_instead.get(path, self.server.files[path])
        cut = self.server.cuts[path].pop(0) if self.server.cuts.get(path) else None
        if "Range" not in self.headers or not self.server.takes_ranges:
            self.reply(200, data, cut)
            return
        start = int(self.headers["Range"].removeprefix("bytes=").removesuffix("-"))
        self.reply(206 if start < len(data) else 416, data[start:], cut)

    def reply(self, status, data=b"", cut=None):
        self.send_response(status)
        if self.server.states_lengths:
            self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data[:cut])

    def log_message(self, *arguments):
        pass
