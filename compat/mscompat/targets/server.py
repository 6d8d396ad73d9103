"""Start and stop a target's fork server, and connect to it."""

import json
import os
import socket
import subprocess
from collections.abc import Mapping
from pathlib import Path

from mscompat.base.errors import SetupError
from mscompat.base.files import PACKAGE, short_alias

_STOP_SECONDS = 20


class Server:
    def __init__(self, python: Path, variables: Mapping[str, str], address: Path, preload: bool) -> None:
        """Start a server at `address`. When it is released, it removes the folder of that address."""
        self.address = address
        self._log = address.with_suffix(".log")
        with socket.socket(socket.AF_UNIX) as listener, self._log.open("wb") as log:
            with short_alias(address) as name:
                listener.bind(name)
            # The socket listens before the server starts, so no client has to wait and try again.
            listener.listen(socket.SOMAXCONN)
            arguments = {"listener_fd": listener.fileno(), "scratch": str(address.parent), "preload": preload}
            try:
                self._process = subprocess.Popen(
                    [python, PACKAGE / "probe" / "boot.py", "serve", json.dumps(arguments)],
                    stdin=subprocess.PIPE,
                    stdout=log,
                    stderr=log,
                    pass_fds=[listener.fileno()],
                    cwd=address.parent,
                    env=_target_environment(python, variables),
                    start_new_session=True,  # Ctrl-C must not reach it before it can clean up
                )
            except OSError as error:
                raise SetupError(f"cannot run {python}: {error.strerror}") from None

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def last_words(self) -> str:
        """Why the server has ended, or nothing if it has not."""
        try:
            status = self._process.wait(1)
        except subprocess.TimeoutExpired:
            return ""
        output = " ".join(self._log.read_bytes()[-600:].decode(errors="replace").split())
        ending = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
        return f"the interpreter {ending}" + (f": {output}" if output else "; is it a Python?")

    def release(self) -> None:
        """Tell the server to clean up and end, by closing its lifeline."""
        assert self._process.stdin
        self._process.stdin.close()

    def wait(self) -> None:
        try:
            self._process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(self._process.pid, 9)
            self._process.wait()


def connect(address: Path) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    try:
        with short_alias(address) as name:
            connection.connect(name)
    except OSError:
        connection.close()
        raise
    return connection


def _target_environment(python: Path, variables: Mapping[str, str]) -> dict[str, str]:
    return {
        "PYTHONDONTWRITEBYTECODE": "1",  # the user's environment and folders stay as they are
        "PYTHONUNBUFFERED": "1",
        **variables,
        # Whatever the settings say, `python` and `msrun` must be the target's own.
        "PATH": os.pathsep.join([str(python.parent), variables.get("PATH", os.defpath)]),
    }
