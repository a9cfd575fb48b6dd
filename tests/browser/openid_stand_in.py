"""A loopback OpenID provider, whose sign-in page has a link for each user."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

USERS = ("ada", "bo", "keeper")


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.key, self.codes = (
            f"http://127.0.0.1:{self.server_port}",
            RSAKey.generate_key(2048, {"kid": "k"}),
            {},
        )
        self.environment = {"OAUTH_CLIENT_ID": "board", "OAUTH_CLIENT_SECRET": "shh", "OPENID_PROVIDER_URL": self.url}
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def reply(self, content):
        self.send_response(200)
        self.send_header("Content-Type", "text/html" if isinstance(content, str) else "application/json")
        self.end_headers()
        self.wfile.write((content if isinstance(content, str) else json.dumps(content)).encode())

    def do_GET(self):
        provider, (_, _, path, query, _) = self.server, urlsplit(self.path)
        if path == "/authorize":
            asked, links = dict(parse_qsl(query)), []
            assert asked["scope"] == "openid profile"
            for user in USERS:
                provider.codes[code := f"{user}-{asked['state']}"] = user, asked["nonce"]
                links.append(
                    f'<a href="{asked["redirect_uri"]}?{urlencode({"code": code, "state": asked["state"]})}">{user}</a>'
                )
            self.reply(" ".join(links))
        elif path == "/keys":
            self.reply({"keys": [provider.key.as_dict(private=False)]})
        else:
            paths = {
                "authorization_endpoint": "/authorize",
                "token_endpoint": "/token",
                "jwks_uri": "/keys",
                "issuer": "",
            }
            self.reply({name: provider.url + path for name, path in paths.items()})

    def do_POST(self):
        asked = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        (user, nonce), now = self.server.codes.pop(asked["code"]), int(time.time())
        claims = {"iss": self.server.url, "aud": "board", "iat": now, "exp": now + 600, "nonce": nonce}
        token = jwt.encode(
            {"alg": "RS256", "kid": "k"}, claims | {"sub": f"id-{user}", "preferred_username": user}, self.server.key
        )
        self.reply({"access_token": "unused", "token_type": "Bearer", "id_token": token})
