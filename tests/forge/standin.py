"""GitHub's and GitLab's comments on loopback, as their documentation describes them."""

import json
import re
import threading
from collections import namedtuple
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "s3cret-t0ken"
SELF = {"id": 1, "login": "perf", "type": "User"}
ACTIONS = {"id": 2, "login": "github-actions[bot]", "type": "Bot"}
SOMEBODY = {"id": 3, "login": "somebody", "type": "User"}

Request = namedtuple("Request", "method path headers body")


class Forge:
    """Request 7 of the repository acme/app, whose number is 55."""

    def __init__(self, kind, port):
        self.gitlab = kind == "gitlab"
        self.prefix = "/api/v4" if self.gitlab else ""
        self.site = f"http://127.0.0.1:{port}"
        self.user = SELF
        self.comments = []
        self.requests = []
        # Given each request first; returns (status, body, headers) to answer it, or None.
        self.intercept = lambda request: None

    @property
    def url(self):
        return self.site + self.prefix

    def add(self, body, user):
        author = {"author": {"id": user["id"]}} if self.gitlab else {"user": user}
        self.comments.append({"id": 3_000_000_000 + len(self.comments), "body": body, **author})
        return self.comments[-1]

    def bodies(self):
        return [comment["body"] for comment in self.comments]

    def methods(self):
        return [request.method for request in self.requests]

    def answer(self, request):
        if not request.headers["User-Agent"]:
            return 403, {"message": "Request forbidden by administrative rules"}, {}
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"message": "Bad credentials"}, {}
        url = urlsplit(request.path)
        if self.gitlab:
            listing = "/projects/(?:acme%2Fapp|55)/merge_requests/7/notes"
            edit = f"PUT {self.prefix}{listing}/(\\d+)"
        else:
            listing = "/(?:repos/acme/app|repositories/55)/issues/7/comments"
            edit = f"PATCH {self.prefix}/repos/acme/app/issues/comments/(\\d+)"
        route = f"{request.method} {url.path}"
        if route == f"GET {self.prefix}/user":
            refusal = 403, {"message": "Resource not accessible by integration"}, {}
            return refusal if self.user["type"] == "Bot" else (200, self.user, {})
        if re.fullmatch(f"GET {self.prefix}{listing}", route):
            return self.page(url)
        body = json.loads(request.body or "{}").get("body", "")
        if len(body.encode()) > (1_000_000 if self.gitlab else 65536):
            return 422, {"message": "Body is too long (maximum is 65536 characters)"}, {}
        if re.fullmatch(f"POST {self.prefix}{listing}", route):
            return 201, self.add(body, self.user), {}
        for comment in self.comments if (edited := re.fullmatch(edit, route)) else []:
            if comment["id"] == int(edited[1]):
                comment["body"] = body
                return 200, comment, {}
        return 404, {"message": "Not Found"}, {}

    def page(self, url):
        query = parse_qs(url.query)
        size = min(int(query.get("per_page", [20])[0]), 100)
        page = int(query.get("page", [1])[0])
        comments = self.comments[::-1] if self.gitlab else self.comments
        path = url.path.replace("repos/acme/app", "repositories/55")
        links = [f'<{self.site}{path}?per_page={size}&page={number}>; rel="{relation}"'
                 for relation, number in (("prev", page - 1), ("next", page + 1))
                 if 0 <= (number - 1) * size < len(comments)]
        headers = {"Link": ", ".join(links)} if links else {}
        return 200, comments[(page - 1) * size:page * size], headers


class Handler(BaseHTTPRequestHandler):
    def serve(self):
        forge = self.server.forge
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, self.path, self.headers, body)
        forge.requests.append(request)
        status, answer, headers = forge.intercept(request) or forge.answer(request)
        data = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(data)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PUT = do_PATCH = serve

    def log_message(self, *_):
        pass


@contextmanager
def running(kind):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.forge = Forge(kind, server.server_port)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.forge
        finally:
            server.shutdown()
