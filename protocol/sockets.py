"""Addresses, listening and connecting, with failures that say what to try."""

import errno
import re
import select
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import structlog

from engine.errors import InputError, SetupError, UserError

LOOPBACK = "127.0.0.1"
UPSTREAM_PORT = 9898
"""Where microRTS's SocketAI connects unless it is told otherwise."""
_RETRY_SECONDS = 0.2
_RELAY_BYTES = 2**16
_START_THE_SERVER = (
    "Start the server first, and check its port; if the game is the one that connects, use --listen"
)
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
        if not is_readable(listener):
            continue
        sock, _ = listener.accept()
        if _greets(sock, patience_seconds):
            yield sock
        else:
            log.info("dropped a client that sent no greeting")
            sock.close()


def dial_bot(address: Address, patience_seconds: float) -> socket.socket:
    """A connection on which a listening bot has greeted. Until it has, it cannot lose a game."""
    sock = connect(address, patience_seconds, "Start the bot first, and check its port")
    if not _greets(sock, patience_seconds):
        sock.close()
        raise SetupError(
            f"{address} took the connection but sent no greeting. If it is a bot that serves one "
            "game at a time, give it one seat and --workers 1; if it is slow, raise --patience"
        )
    return sock


def is_readable(sock: socket.socket) -> bool:
    """After a short wait at most, since on Windows Ctrl-C does not interrupt one."""
    return bool(select.select([sock], [], [], _RETRY_SECONDS)[0])


def _greets(sock: socket.socket, seconds: float) -> bool:
    """The greeting is left to be read."""
    give_up = time.monotonic() + seconds
    with suppress(OSError):
        while time.monotonic() < give_up:
            if is_readable(sock):
                return bool(sock.recv(1, socket.MSG_PEEK))
    return False


def connect(address: Address, seconds: float, advice: str = _START_THE_SERVER) -> socket.socket:
    """Connect, trying again for this long while nothing listens there."""
    give_up = time.monotonic() + seconds
    is_first = True
    while True:
        try:
            sock = socket.create_connection(address, timeout=max(give_up - time.monotonic(), 1))
        except (socket.gaierror, UnicodeError):
            raise SetupError(f"the host {address.host!r} is unknown; check its spelling") from None
        except OSError as error:
            if time.monotonic() >= give_up:
                cause = error.strerror or error
                raise SetupError(f"cannot connect to {address}: {cause}. {advice}") from None
            if is_first:
                log.info("waiting for the server", address=str(address), seconds=seconds)
            is_first = False
            time.sleep(_RETRY_SECONDS)
        else:
            sock.settimeout(None)
            return sock


@contextmanager
def relayed(first: socket.socket, second: socket.socket) -> Iterator[None]:
    """Join two connections. When either ends, so does the other."""

    def pass_on(source: socket.socket, target: socket.socket) -> None:
        with suppress(OSError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(_RELAY_BYTES):
                target.sendall(data)
        shut_down(target)

    for ends in (first, second), (second, first):
        threading.Thread(target=pass_on, args=ends, name="relay", daemon=True).start()
    try:
        yield
    finally:
        shut_down(first)
        shut_down(second)


def shut_down(sock: socket.socket) -> None:
    with suppress(OSError):
        sock.shutdown(socket.SHUT_RDWR)
