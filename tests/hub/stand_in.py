"""As much of the Hub as its client needs to push and load, on the loopback interface."""

import base64
import hashlib
import json
import re
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

from huggingface_hub import ModelCard

USER, ORGANIZATION = "ida", "lab"
WRITE_TOKEN, READ_TOKEN = "hf_stand_in_write", "hf_stand_in_read"
CUT = "cut"

_ID = r"(?P<name>[\w.-]+/[\w.-]+?)"
_API = rf"/api/(?P<kind>model|dataset)s/{_ID}"
_WEB = rf"/(?:(?P<kind>dataset)s/)?{_ID}"
_ROUTES = {
    "whoami": r"GET /api/whoami-v2",
    "create": r"POST /api/repos/create",
    "validate": r"POST /api/validate-yaml",
    "store": r"PUT /storage/(?P<oid>\w+)",
    "info": rf"GET {_API}(?:/revision/(?P<revision>[^/]+))?",
    "may_write": rf"GET {_API}/auth-check/write",
    "branch": rf"POST {_API}/branch/(?P<branch>[^/]+)",
    "tree": rf"GET {_API}/tree/(?P<revision>[^/]+)(?:/(?P<folder>.+))?",
    "paths": rf"POST {_API}/paths-info/(?P<revision>[^/]+)",
    "preupload": rf"POST {_API}/preupload/(?P<revision>[^/]+)",
    "commit": rf"POST {_API}/commit/(?P<revision>[^/]+)",
    "batch": rf"POST {_WEB}\.git/info/lfs/objects/batch",
    "resolve": rf"(?:GET|HEAD) {_WEB}/resolve/(?P<revision>[^/]+)/(?P<file>.+)",
}
_WRITES = ("create", "may_write", "branch", "preupload", "commit", "batch")


class Refusal(Exception):
    def __init__(self, status, code="", message=""):
        self.status, self.headers = status, {"X-Error-Code": code, "X-Error-Message": message}


@dataclass
class Repo:
    private: bool
    commits: dict = field(default_factory=dict)
    branches: dict = field(default_factory=dict)

    def __post_init__(self):
        self.commit({".gitattributes": b"*.safetensors filter=lfs\n"})

    def commit(self, files, branch="main"):
        sha = hashlib.sha1(f"{id(self)} {len(self.commits)}".encode()).hexdigest()
        self.commits[sha], self.branches[branch] = files, sha
        return sha

    def sha(self, revision=None):
        sha = self.branches.get(revision or "main", revision)
        if sha not in self.commits:
            raise Refusal(404, "RevisionNotFound")
        return sha

    def files(self, revision=None):
        return self.commits[self.sha(revision)]


class StandIn(ThreadingHTTPServer):
    """`faults` maps a route to the status that it answers with, or to CUT."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos, self.storage, self.faults, self.calls, self.downloads = {}, {}, {}, [], []

    def repo(self, name, kind="model"):
        return self.repos[kind, name]

    def add(self, name, *, private, kind="model"):
        return self.repos.setdefault((kind, name), Repo(private))


def _is_large(name):
    return name.endswith((".safetensors", ".parquet", ".whl"))


def _oid(name, data):
    if _is_large(name):
        return hashlib.sha256(data).hexdigest()
    return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()


def _entries(files):
    folders = {name[: slash.start()] for name in files for slash in re.finditer("/", name)}
    return [{"type": "directory", "path": name, "oid": "0" * 40} for name in sorted(folders)] + [
        {"type": "file", "path": name, "size": len(data), "oid": _oid(name, data)}
        for name, data in files.items()
    ]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def serve(self):
        self.status, self.extra = 200, {}
        request, size = (
            f"{self.command} {urlsplit(self.path).path}",
            int(self.headers.get("Content-Length", 0)),
        )
        matches = ((route, re.fullmatch(pattern, request)) for route, pattern in _ROUTES.items())
        route, match = next((pair for pair in matches if pair[1]), (None, None))
        self.server.calls.append(route)
        if self.server.faults.get(route) == CUT:
            self.rfile.read(size // 2)
            return
        self.body = self.rfile.read(size)
        try:
            if not route or route in self.server.faults:
                raise Refusal(self.server.faults.get(route, 404))
            answer = self.answer(
                route, {key: unquote(value) for key, value in match.groupdict().items() if value}
            )
        except Refusal as refusal:
            self.status, self.extra, answer = refusal.status, refusal.headers, {}
        data = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(self.status)
        for name, value in {**self.extra, "Content-Length": len(data)}.items():
            if value != "":
                self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    do_GET = do_HEAD = do_POST = do_PUT = serve

    def answer(self, route, parts):
        self.token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.token not in ("", WRITE_TOKEN, READ_TOKEN):
            raise Refusal(401, message="Invalid credentials in Authorization header")
        if "name" in parts:
            self.name, kind = parts.pop("name"), parts.pop("kind", "model")
            self.repo = self.server.repos.get((kind, self.name))
            self.home = f"{self.server.url}/{'datasets/' * (kind == 'dataset')}{self.name}"
            if not self.repo or (self.repo.private and not self.token):
                raise Refusal(404 if self.token else 401, "RepoNotFound")
            if route in _WRITES:
                self.check_writer(self.name)
        return getattr(self, route)(**parts)

    def check_writer(self, name):
        if self.token != WRITE_TOKEN or name.split("/")[0] not in (USER, ORGANIZATION):
            raise Refusal(403 if self.token else 401, message="No right to write")

    def whoami(self):
        role = "write" if self.token == WRITE_TOKEN else "read"
        return {"name": USER, "orgs": [{"name": ORGANIZATION}], "auth": {"accessToken": {"role": role}}}

    def create(self):
        asked = json.loads(self.body)
        name, kind = f"{asked['organization'] or USER}/{asked['name']}", asked.get("type", "model")
        self.check_writer(name)
        self.status = 409 if (kind, name) in self.server.repos else 200
        self.server.add(name, private=asked.get("visibility") == "private", kind=kind)
        return {"url": f"{self.server.url}/{'datasets/' * (kind == 'dataset')}{name}"}

    def validate(self):
        ModelCard(json.loads(self.body)["content"])
        return {}

    def store(self, oid):
        if hashlib.sha256(self.body).hexdigest() != oid:
            raise Refusal(400)
        self.server.storage[oid] = self.body
        return {}

    def info(self, revision=None):
        siblings = [{"rfilename": name} for name in self.repo.files(revision)]
        return {
            "id": self.name,
            "sha": self.repo.sha(revision),
            "private": self.repo.private,
            "siblings": siblings,
        }

    def may_write(self):
        return {}

    def branch(self, branch):
        self.repo.branches.setdefault(branch, self.repo.sha())
        return {}

    def tree(self, revision, folder=""):
        deep = parse_qs(urlsplit(self.path).query).get("recursive", [""])[0].lower() == "true"
        pattern = (re.escape(f"{folder}/") if folder else "") + (".+" if deep else "[^/]+")
        found = [one for one in _entries(self.repo.files(revision)) if re.fullmatch(pattern, one["path"])]
        if not found:
            raise Refusal(404, "EntryNotFound")
        return found

    def paths(self, revision):
        asked = parse_qs(self.body.decode())["paths"]
        return [entry for entry in _entries(self.repo.files(revision)) if entry["path"] in asked]

    def preupload(self, revision):
        present = self.repo.files(revision)
        return {
            "files": [
                {"path": name, "uploadMode": "lfs" if _is_large(name) else "regular", "shouldIgnore": False}
                | ({"oid": _oid(name, present[name])} if name in present else {})
                for name in (file["path"] for file in json.loads(self.body)["files"])
            ]
        }

    def batch(self):
        objects = json.loads(self.body)["objects"]
        for one in objects:
            if one["oid"] not in self.server.storage:
                one["actions"] = {"upload": {"href": f"{self.server.url}/storage/{one['oid']}"}}
        return {"objects": objects}

    def commit(self, revision):
        files = dict(self.repo.files(revision))
        for line in map(json.loads, self.body.splitlines()):
            value = line["value"]
            match line["key"]:
                case "file":
                    files[value["path"]] = base64.b64decode(value["content"])
                case "lfsFile":
                    files[value["path"]] = self.server.storage[value["oid"]]
                case "deletedFile":
                    del files[value["path"]]
        sha = self.repo.commit(files, revision)
        return {"commitOid": sha, "commitUrl": f"{self.home}/commit/{sha}"}

    def resolve(self, revision, file):
        if (data := self.repo.files(revision).get(file)) is None:
            raise Refusal(404, "EntryNotFound")
        self.extra = {"X-Repo-Commit": self.repo.sha(revision), "ETag": f'"{_oid(file, data)}"'}
        if self.command == "GET":
            self.server.downloads.append(file)
        return data
