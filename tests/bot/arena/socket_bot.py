"""For tests: `socket_bot.py PORT REPLY|REPLY... [PID_FILE]`. Then it gives no orders."""

import os
import socket
import sys
import time
from pathlib import Path

port, script, *pid_file = sys.argv[1:]
replies = iter(script.split("|"))
if pid_file:
    Path(pid_file[0]).write_text(f"{os.getpid()}\n")
with socket.create_connection(("127.0.0.1", int(port))) as sock, sock.makefile() as lines:
    sock.sendall(b"hello\n")
    for line in lines:
        payload = next(lines) if line.startswith(("utt", "pre", "get")) else ""
        if not line.startswith("get"):
            sock.sendall(b"ack\n")
        elif (reply := next(replies, "")) == "hang":
            time.sleep(300)
        elif reply == "leave":
            sys.exit()
        else:
            none = "<PlayerAction/>" if payload.startswith("<") else "[]"
            sock.sendall(f"{reply or none}\n".encode())
time.sleep(300)  # As a bot that waits for further games.
