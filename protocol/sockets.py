"""Addresses, listening and connecting, with failures that say what to try."""

import errno
import re
import socket
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import structlog

from engine.errors import InputError, UserError

LOOPBACK = "127.0.0.1"
UPSTREAM_PORT = 9898
"""Where microRTS's SocketAI connects unless it is told otherwise."""
_RETRY_SECONDS = 0.2
_ADDRESS = re.compile(r"(?:(?:\[(?P<v6>[^\]]+)\]|(?P<host>[\w.-]*)):)?(?P<port>[0-9]{1,5})")

log = structlog.get_logger()


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> "Address":
        """`[HOST:]PORT`; the host is loopback unless one is given."""
        match = _ADDRESS.fullmatch(text.strip())
        if not match or int(match["port"]) > 65535:
            raise InputError(
                f"{text!r} is not [HOST:]PORT with a port up to 65535, "
                f"such as {UPSTREAM_PORT} or {LOOPBACK}:{UPSTREAM_PORT}"
            )
        return cls(match["v6"] or match["host"] or LOOPBACK, int(match["port"]))

    @classmethod
    def of(cls, sock: socket.socket) -> "Address":
        return cls(*sock.getsockname()[:2])

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def listen(address: Address) -> socket.socket:
    """Port 0 takes any free port; `Address.of` tells which."""
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        return socket.create_server(address, family=family)
    except (OSError, TypeError) as error:
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            raise UserError(
                f"{address} is in use; stop the program that listens there, or choose another port"
            ) from None
        raise UserError(
            f"cannot listen on {address}: {error}; "
            "give an address of this machine and a port above 1023"
        ) from None


def accept_bots(listener: socket.socket, patience_seconds: float) -> Iterator[socket.socket]:
    """Each client that sends a greeting. A probe of the port, or a silent client, is dropped."""
    while True:
        sock, _ = listener.accept()
        sock.settimeout(patience_seconds)
        greeting = b""
        with suppress(OSError):
            greeting = sock.recv(1, socket.MSG_PEEK)
        if greeting:
            yield sock
        else:
            log.info("dropped a client that sent no greeting")
            sock.close()


def connect(address: Address, seconds: float) -> socket.socket:
    """Connect, trying again for this long while nothing listens there."""
    give_up = time.monotonic() + seconds
    is_first = True
    while True:
        try:
            sock = socket.create_connection(address, timeout=max(give_up - time.monotonic(), 1))
        except (socket.gaierror, UnicodeError):
            raise UserError(f"the host {address.host!r} is unknown; check its spelling") from None
        except OSError as error:
            if time.monotonic() >= give_up:
                raise UserError(
                    f"cannot connect to {address}: {error.strerror or error}. Start the server "
                    "first, and check its port; if the game is the one that connects, use --listen"
                ) from None
            if is_first:
                log.info("waiting for the server", address=str(address), seconds=seconds)
            is_first = False
            time.sleep(_RETRY_SECONDS)
        else:
            sock.settimeout(None)
            return sock
