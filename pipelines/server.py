"""Calls to an engine's HTTP API, whose failures name their cause."""

import os
import re
from collections.abc import Collection
from typing import Any
from urllib.parse import urlsplit

import requests

from coxa.core.errors import InputError

TOKEN_VARIABLE = "COXA_CLUSTER_TOKEN"

_TIMEOUT_S = 15


class UnreachableError(InputError):
    """The server gave no answer, which may pass."""


class ForbiddenError(InputError):
    """The token lacks a permission."""


class Server:
    """An Argo server, or Kubeflow Pipelines' API."""

    def __init__(self, host: str) -> None:
        address = urlsplit(host)
        if address.scheme not in ("http", "https") or "@" in address.netloc:
            raise InputError(
                f"--host must look like https://localhost:2746. A token goes in {TOKEN_VARIABLE}."
            )
        self.host = host.rstrip("/")
        self.token = os.environ.get(TOKEN_VARIABLE, "").removeprefix("Bearer ").strip()

    def json(self, method: str, path: str, needs: str, **options: Any) -> Any:
        """Return the object that `call` gets."""
        try:
            return self.call(method, path, needs, **options).json()
        except requests.JSONDecodeError:
            raise InputError(f"{self.host}: is not the engine's API. Check --host.") from None

    def call(
        self, method: str, path: str, needs: str, also: Collection[int] = (), **options: Any
    ) -> requests.Response:
        """Return the reply, whose status is 200 or one of `also`.

        Args:
            needs: The permission that the call takes, such as `create workflows`.
        """
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        try:
            reply = requests.request(
                method,
                self.host + path,
                headers=headers,
                timeout=_TIMEOUT_S,
                allow_redirects=False,
                **options,
            )
        except requests.exceptions.SSLError:
            raise InputError(
                f"{self.host}: its certificate is not trusted. Name its CA in REQUESTS_CA_BUNDLE."
            ) from None
        except requests.RequestException as error:
            raise UnreachableError(
                f"{self.host}: the cluster is out of reach ({type(error).__name__}). Check --host, "
                "and that `kubectl port-forward` is running."
            ) from None
        if reply.status_code == 200 or reply.status_code in also:
            return reply
        answer = f"{self.host}: answered {reply.status_code}: {reply.text[:300]!r}."
        if reply.is_redirect or reply.status_code == 401:
            raise InputError(f"{answer} Put a valid token in {TOKEN_VARIABLE}; they expire.")
        if reply.status_code == 403:
            raise ForbiddenError(f"{answer} {lacking(needs)}")
        if reply.status_code in (502, 503, 504):
            raise UnreachableError(answer)
        raise InputError(f"{answer} Check --to and the namespace.")

    def check_version(self, engine: str, told: object, oldest: tuple[int, int]) -> tuple[int, ...]:
        """Return the server's version; the newest possible for a build that tells none.

        Raises:
            InputError: It is older than `oldest`.
        """
        found = re.match(r"v?([1-9]\d*)\.(\d+)", str(told))
        version = tuple(map(int, found.groups())) if found else (oldest[0] + 1,)
        if version < oldest:
            needed = "{}.{} or later".format(*oldest)
            raise InputError(f"{self.host}: runs {engine} {told}, and coxa needs {needed}.")
        return version


def lacking(*permissions: str) -> str:
    return (
        f"The token in {TOKEN_VARIABLE} may not {' or '.join(permissions)}. Apply the engine's "
        "overlay in k8s/overlays, and take a token of coxa-submitter."
    )
