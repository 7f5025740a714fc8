"""Lines over a socket."""

import socket
import sys
import time
from contextlib import suppress

from engine.errors import InputError, UserError
from protocol.sockets import is_readable, shut_down

MAX_LINE_BYTES = 8 * 2**20
_CHUNK = 2**16
_QUICKACK: int | None = getattr(socket, "TCP_QUICKACK", None)


class DisconnectedError(UserError):
    """The peer closed the connection, or it broke."""


class Link:
    """One end of a connection, on a socket that has no timeout."""

    def __init__(self, sock: socket.socket, *, is_bot: bool = False) -> None:
        self._sock = sock
        self._is_bot = is_bot
        self._buffer = bytearray()
        self._is_interrupted = False
        self.arrived = 0.0
        """When the first byte of the last line came, on `time.perf_counter`."""
        self._is_tcp = sock.family in (socket.AF_INET, socket.AF_INET6)
        if self._is_tcp:
            # A connection that is already broken says so on the first read.
            with suppress(OSError):
                sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)

    def read_line(self) -> bytes:
        """The next line, without the white space round it."""
        if not self._buffer:
            self._receive()
        self.arrived = time.perf_counter()
        searched = 0
        while (end := self._buffer.find(b"\n", searched)) < 0:
            searched = len(self._buffer)
            if searched > MAX_LINE_BYTES:
                raise InputError(f"a line is longer than the limit of {MAX_LINE_BYTES >> 20} MiB")
            self._receive()
        line = bytes(self._buffer[:end])
        del self._buffer[: end + 1]
        return line.strip()

    def send(self, *lines: bytes) -> None:
        """Send lines in one write."""
        try:
            self._sock.sendall(b"\n".join((*lines, b"")))
        except OSError as error:
            raise DisconnectedError(f"the connection broke: {error.strerror}") from None

    def discard_arrived(self) -> None:
        """Drop surplus lines that have already been received."""
        del self._buffer[: self._buffer.rfind(b"\n") + 1]

    def interrupt(self) -> None:
        """End the conversation, waking any thread that waits on it."""
        self._is_interrupted = True
        shut_down(self._sock)

    def close(self) -> None:
        self.interrupt()
        self._sock.close()

    def _receive(self) -> None:
        try:
            self._acknowledge()
            data = self._sock.recv(_CHUNK) if sys.platform != "win32" or self._await_data() else b""
        except OSError as error:
            raise DisconnectedError(f"the connection broke: {error.strerror}") from None
        if not data:
            raise DisconnectedError("the other side closed the connection")
        self._buffer += data

    def _await_data(self) -> bool:
        """On Windows, neither Ctrl-C nor a shutdown wakes a `recv`."""
        with suppress(ValueError):  # Another thread has closed the socket.
            while not self._is_interrupted:
                if is_readable(self._sock):
                    return True
        return False

    def _acknowledge(self) -> None:
        """microRTS writes 8 KB at a time and waits for each piece's ACK, which we delay 40 ms."""
        if self._is_tcp and _QUICKACK is not None:
            self._sock.setsockopt(socket.IPPROTO_TCP, _QUICKACK, 1)
        elif self._is_tcp and self._is_bot and self._buffer:
            # The space carries the ACK, and becomes the harmless start of the reply.
            self._sock.sendall(b" ")
