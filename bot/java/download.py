"""Fetching one file from the package indexes that pip is set to use.

`pip download` would run the build backend of a source distribution, so unearth reads the indexes.
"""

import ast
import hashlib
import logging
import os
import re
import ssl
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any, cast
from urllib.request import getproxies, proxy_bypass

import httpx2
from unearth import Link
from unearth.auth import MultiDomainBasicAuth
from unearth.collector import collect_links_from_location
from unearth.fetchers import Fetcher, PyPIClient
from unearth.utils import parse_netloc, split_auth_from_url

from bot import processes
from bot.files import user_path
from engine.errors import UserError

_PIPS_DEFAULT_INDEX = "https://pypi.org/simple"
_MAX_BYTES = 32 << 20
_TIMEOUT_S = 60

logging.getLogger("unearth").setLevel(logging.CRITICAL)  # Its debug lines show logins.


def fetch(project: str, filename: str, sha256: str) -> bytes:
    """From the first of pip's sources that has the file with this hash."""
    options, failures = _pip_options(), []
    sources = dict.fromkeys(options.get("find-links", "").split(), "")
    if options.get("no-index", "").lower() not in ("1", "y", "yes", "t", "true", "on"):
        indexes = [options.get("index-url", _PIPS_DEFAULT_INDEX)]
        sources |= dict.fromkeys(indexes + options.get("extra-index-url", "").split(), project)
    auth = _Auth(prompting=False, index_urls=sources)
    for source, page in sources.items():
        try:
            content = _fetch_from(source, page, filename, options, auth)
            if hashlib.sha256(content).hexdigest() == sha256:
                return content
            cause = f"its file does not have the SHA-256 hash {sha256}"
        except httpx2.HTTPStatusError as error:
            cause = f"{error.response.status_code} {error.response.reason_phrase}"
        except (ValueError, httpx2.InvalidURL):  # Their messages can quote part of a password.
            cause = "its URL, the proxy's URL or its answer is malformed"
        except (OSError, httpx2.HTTPError, UserError) as error:
            cause = str(error)
        failures.append(re.sub("^(.*?//)?.*@", r"\1***@", source) + f": {cause}")
    raise UserError("; ".join(failures) or "pip has no-index set, and no find-links")


def _pip_options() -> dict[str, str]:
    """Pip's settings, from its files and then from the environment."""
    entries = []
    if find_spec("pip"):  # An environment made by uv has none.
        # The listing holds logins, so it must stay out of pip's log.
        environment = os.environ | {"PIP_QUIET": "0", "PIP_VERBOSE": "0", "PIP_LOG": os.devnull}
        run = processes.run([sys.executable, "-P", "-m", "pip", "config", "list"], env=environment)
        if run.returncode:
            raise UserError("pip cannot read its settings; `pip config list` says why")
        entries = [line.split("=", 1) for line in run.stdout.splitlines()]
    options = {
        key.removeprefix(section): ast.literal_eval(value)
        for section in ("global.", "install.", "download.")
        for key, value in entries
        if key.startswith(section)
    }
    for name, value in os.environ.items():
        if name.startswith("PIP_") and value:
            options[name.removeprefix("PIP_").lower().replace("_", "-")] = value
    return options


def _fetch_from(
    source: str, project: str, filename: str, options: dict[str, str], auth: httpx2.Auth
) -> bytes:
    """`source` is an index that has a page for `project`, or without one, pip's `find-links`."""
    url = source if "://" in source else user_path(source).absolute().as_uri()
    bare_url = split_auth_from_url(url)[1]
    location = Link(f"{bare_url.rstrip('/')}/{project}/" if project else bare_url)
    with _Client(
        auth=auth,
        transport=_Transport(options),
        timeout=max(float(options.get("timeout", 0)), _TIMEOUT_S),
        follow_redirects=True,
    ) as client:
        links = collect_links_from_location(cast(Fetcher, client), location, expand=not project)
        link = next((each for each in links if each.filename.replace("_", "-") == filename), None)
        if link is None:
            raise UserError("it does not list the file")
        # Raw, because some servers label a .tar.gz as compressed for transport.
        with client.get_stream(link.url, headers={"Accept-Encoding": "identity"}) as response:
            return next(response.raise_for_status().iter_raw(_MAX_BYTES), b"")


class _Client(PyPIClient):
    def get(self, *arguments: Any, **options: Any) -> httpx2.Response:
        """Unearth would take a refused page for an empty one."""
        return super().get(*arguments, **options).raise_for_status()

    def iter_secure_origins(self) -> Iterator[tuple[str, str, str]]:
        yield "*", "*", "*"  # The file is checked against a hash, so plain HTTP does no harm.


class _Auth(MultiDomainBasicAuth):
    def _get_url_and_credentials(self, original_url: str) -> tuple[str, str | None, str | None]:
        """As in pip, `https://TOKEN@host` logs in with an empty password."""
        url, user, password = super()._get_url_and_credentials(original_url)
        return url, user, password or ""


class _Transport(httpx2.BaseTransport):
    """Chooses the proxy and the certificates by host. Unearth's trusted hosts bypass any proxy."""

    def __init__(self, options: dict[str, str]) -> None:
        self._options = options

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        url = request.url
        proxies = {} if proxy_bypass(url.netloc.decode()) else getproxies()
        proxy = self._options.get("proxy") or proxies.get(url.scheme) or proxies.get("all")
        return httpx2.HTTPTransport(
            verify=url.scheme == "https" and self._ssl_context(url),
            proxy=f"http://{proxy}" if proxy and "://" not in proxy else proxy,
            limits=httpx2.Limits(max_keepalive_connections=0),
        ).handle_request(request)

    def _ssl_context(self, url: httpx2.URL) -> ssl.SSLContext:
        trusted = set(map(parse_netloc, self._options.get("trusted-host", "").split()))
        bundle = self._options.get("cert") or os.environ.get("REQUESTS_CA_BUNDLE")
        bundle = bundle or os.environ.get("CURL_CA_BUNDLE")
        if trusted & {(url.host, None), (url.host, url.port or 443)}:
            context = httpx2.create_ssl_context(verify=False)
        elif bundle and user_path(bundle).is_dir():
            context = ssl.create_default_context(capath=user_path(bundle))
        elif bundle:
            context = ssl.create_default_context(cafile=_pem_file(bundle))
        else:
            context = httpx2.create_ssl_context()
        if own := self._options.get("client-cert"):
            context.load_cert_chain(_pem_file(own))
        return context


def _pem_file(typed: str) -> Path:
    """The error of `ssl` would name no file."""
    if not (path := user_path(typed)).is_file():
        raise UserError(f"the certificate file {typed} does not exist")
    return path
