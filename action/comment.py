"""Keeps one comment on a pull request up to date, through GitHub's REST API."""

import json
from dataclasses import dataclass, field
from http import HTTPStatus
from itertools import count
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

PAGE_SIZE = 100
TIMEOUT_SECONDS = 30


class Refused(Exception):
    """The token lacks the permission."""


@dataclass
class GitHub:
    api_url: str
    repository: str
    token: str = field(repr=False)

    def request(self, method: str, path: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json"}
        request = Request(self.api_url + path, data, headers, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        try:
            with urlopen(request, timeout=TIMEOUT_SECONDS) as response:
                return json.load(response)
        except HTTPError as error:
            if error.code == HTTPStatus.FORBIDDEN:
                raise Refused from error
            raise

    def is_own(self, comment: Any) -> bool:
        try:
            return bool(comment["user"]["login"] == self.request("GET", "/user")["login"])
        except Refused:
            # The token of a workflow or an app has no user, and comments as a bot.
            return bool(comment["user"]["type"] == "Bot")


def find_comment(github: GitHub, pull_request: int, marker: str) -> int | None:
    """Anyone can post the marker, and could then edit the result. So the author counts too."""
    for page in count(1):
        path = f"/repos/{github.repository}/issues/{pull_request}/comments?per_page={PAGE_SIZE}&page={page}"
        comments = github.request("GET", path)
        for comment in comments:
            if comment["user"] and comment["body"].startswith(marker) and github.is_own(comment):
                return int(comment["id"])
        if len(comments) < PAGE_SIZE:
            break
    return None


def update_comment(github: GitHub, pull_request: int, name: str, markdown: str, may_create: bool) -> None:
    marker = f"<!-- {name} -->"
    body = {"body": f"{marker}\n{markdown}"}
    existing = find_comment(github, pull_request, marker)
    if existing is not None:
        github.request("PATCH", f"/repos/{github.repository}/issues/comments/{existing}", body)
    elif may_create:
        github.request("POST", f"/repos/{github.repository}/issues/{pull_request}/comments", body)
