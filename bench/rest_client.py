"""Calls a dexmill server's REST API."""

import http.client
import json
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

Json = dict[str, Any]


class Refused(Exception):
    """The server answered with an error."""


@dataclass(frozen=True)
class Client:
    url: str
    token: str = ""

    def call(self, method: str, target: str, body: bytes | None = None, key: str = "") -> bytes:
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        if key:
            headers["Idempotency-Key"] = key
        connection = http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=900)
        try:
            connection.request(method, target, body, headers)
            reply = connection.getresponse()
            content = reply.read()
        finally:
            connection.close()
        if reply.status >= 300:
            raise Refused(f"{method} {target}: {content.decode()}")
        return content

    def get(self, target: str) -> Json:
        return dict(json.loads(self.call("GET", target)))

    def submit(self, package: bytes, query: str = "", key: str = "") -> str:
        return str(json.loads(self.call("POST", f"/v1/jobs?{query}", package, key))["id"])

    def succeeded(self, job_id: str) -> Json:
        job = self.get(f"/v1/jobs/{job_id}?wait=600")
        if job["state"] != "succeeded":
            raise Refused(f"job {job_id} is {job['state']}: {job.get('error')}")
        return job

    def result(self, job: Json, kind: str) -> bytes:
        return self.call("GET", job["results"][kind]["url"])
