"""A child process for the libraries that a damaged file can crash, hang or make eat all memory.

The child answers with JSON and plain arrays. One child serves all the files of a reading.
"""

import os
import struct
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import numpy as np

from calq.errors import InputError, LimitError
from calq.packing import pack, unpack
from calq.reading import limits

_LENGTH = struct.Struct("<Q")
_MEGABYTE = 2**20


class Sandbox:
    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._cleanup = ExitStack()

    def extract(self, module: str, name: str, content: bytes, **arguments: Any) -> Any:
        """What `calq.reading.<module>.extract(name, content, **arguments)` returns."""
        child = self._child or self._open()
        assert child.stdin
        assert child.stdout
        seconds = limits.SECONDS + limits.SECONDS_PER_MEGABYTE * len(content) // _MEGABYTE
        request = {"module": module, "name": name, "seconds": seconds, "arguments": arguments}
        # The child limits its own CPU time, which a busy machine cannot use up. This is for
        # systems that have no such limit.
        watch = threading.Timer(10 * seconds, child.kill)
        watch.start()
        try:
            _send(child.stdin, pack(request))
            _send(child.stdin, content)
            answer = unpack(_receive(child.stdout))
        except (EOFError, OSError):
            self.close()
            raise _too_costly(name) from None
        finally:
            watch.cancel()
        if "refused" in answer:
            raise (LimitError if answer["limit"] else InputError)(*answer["refused"])
        return answer["found"]

    def close(self) -> None:
        if child := self._child:
            self._child = None
            child.kill()
        with suppress(OSError):
            self._cleanup.close()

    def _open(self) -> "subprocess.Popen[bytes]":
        # A child that is killed cannot remove its own temporary files.
        scratch = self._cleanup.enter_context(TemporaryDirectory(prefix="calq-"))
        self._child = self._cleanup.enter_context(_start(scratch))
        return self._child


def _start(scratch: str) -> "subprocess.Popen[bytes]":
    home = str(Path(__file__).parents[2])
    search = os.pathsep.join([*filter(os.path.isabs, sys.path), home])
    settings = {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, **settings, "PYTHONPATH": search, "TMPDIR": scratch},
    )


def _too_costly(name: str) -> LimitError:
    return LimitError(
        f"{name} is damaged, or needs more memory or time than calq allows for a file of its size. "
        "Export it again, or as CSV."
    )


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(_LENGTH.pack(len(message)))
    pipe.write(message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    if len(prefix := pipe.read(_LENGTH.size)) == _LENGTH.size:
        (length,) = _LENGTH.unpack(prefix)
        if len(message := pipe.read(length)) == length:
            return message
    raise EOFError


def _restrain(size: int, seconds: int) -> None:
    if sys.platform == "win32":
        return
    import resource

    memory = min(limits.MEMORY + limits.EXPANSION * size, limits.MOST_MEMORY)
    spent = int(sum(resource.getrusage(resource.RUSAGE_SELF)[:2])) + 1
    for kind, most in (
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_DATA, memory),
        (resource.RLIMIT_CPU, spent + seconds),
    ):
        with suppress(ValueError, OSError):  # The system's own limit is lower, or it has none.
            resource.setrlimit(kind, (most, resource.getrlimit(kind)[1]))


def _answer(request: dict[str, Any], content: bytes) -> bytes:
    name = request["name"]
    extract = import_module(f"calq.reading.{request['module']}").extract
    _restrain(len(content), request["seconds"])
    try:
        return pack({"found": extract(name, content, **request["arguments"])})
    except InputError as refusal:
        fault = refusal
    except MemoryError:
        fault = _too_costly(name)
    except BaseException as failure:  # A panic in Rust is no Exception.
        fault = limits.damaged(name, failure)
    return pack({"refused": [str(fault), fault.field], "limit": isinstance(fault, LimitError)})


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not reach the pipe.
    np.seterr(all="ignore")
    with suppress(EOFError):
        while True:
            request = unpack(_receive(sys.stdin.buffer))
            _send(answers, _answer(request, _receive(sys.stdin.buffer)))


if __name__ == "__main__":
    _serve()
