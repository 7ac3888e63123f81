"""Runs one of Golly's Python scripts, with a module `golly` whose calls go to vastlife. See python.rs."""

import builtins
import contextlib
import io
import json
import os
import runpy
import select
import sys
import threading
import traceback
import types
from array import array
from typing import Any, Callable

PRINT, INPUT, FAIL, WAIT = -1, -2, -3, -4
RETURNED, RETURNED_SEVERAL, RAISED, STOPPED, EXITED = range(5)
# No more calls than this are held back. A run is only if it has so few cells and generations that it takes no time.
MOST_HELD = 500
FEW_CELLS = 200
FEW_GENERATIONS = 200
# How many times a reply is looked for before sleeping. See channel.rs.
GLANCES = 300 if os.name == "posix" else 0

# The pipes get numbers of their own, so that nothing which the script or its children write can get into them.
replies = os.fdopen(os.dup(0), "rb")
requests = os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
lock = threading.Lock()
own_process = os.getpid()
if hasattr(os, "register_at_fork"):
    # vastlife knows that the script is over when this pipe closes, so no child may keep it open.
    os.register_at_fork(after_in_child=lambda: os.dup2(2, requests.fileno()))


def plain(value: Any) -> Any:
    """What JSON can hold of a NumPy array or number, or of a path."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"Golly's calls take no {type(value).__name__}")


encode = json.JSONEncoder(separators=(",", ":"), default=plain, check_circular=False, allow_nan=False).encode
decode = json.JSONDecoder().raw_decode


class Connection:
    """A reply takes much longer than most calls do. So those that cannot fail, and give nothing, go with the next one."""

    held: list[tuple[Any, ...]] = []
    # How many states any cell can be set to, or 0.
    states = 0
    # At most how many cells there are, if nothing but held calls has changed them since `new`.
    cells = sys.maxsize

    def request(self, *words: Any) -> Any:
        if os.getpid() != own_process:
            raise RuntimeError("only the script's own process can make Golly's calls")
        with lock:
            line = encode([*self.held, words]).encode() + b"\n"
            self.held = []
            self.cells = sys.maxsize
            requests.write(line)
            requests.flush()
            for _ in range(GLANCES):
                if select.select([replies], [], [], 0)[0]:
                    break
                os.sched_yield()
            reply = replies.readline()
            if not reply:
                os._exit(1)
            outcome, value, self.states = decode(reply.decode())[0]
        if outcome == RETURNED:
            return value
        if outcome == RETURNED_SEVERAL:
            return tuple(value)
        if outcome == RAISED:
            raise RuntimeError(value)
        raise KeyboardInterrupt if outcome == STOPPED else SystemExit

    def hold(self, words: tuple[Any, ...], cells: int) -> None:
        if len(self.held) >= MOST_HELD:
            self.request(*words)
        else:
            with lock:
                self.held.append(words)
                self.cells = cells


connection = Connection()
request = connection.request


def short_numbers(numbers: Any) -> list[int]:
    """A copy of a list of whole numbers, unless some are so large that a call might fail."""
    try:
        return array("h", numbers).tolist() if type(numbers) in (list, tuple) else []
    except (OverflowError, TypeError):
        return []


def call(number: int, name: str) -> Callable[..., Any]:
    def make(*args: Any) -> Any:
        return request(number, *args)

    def new(*args: Any) -> Any:
        if connection.states and len(args) == 1 and type(args[0]) is str and args[0].isascii():
            return connection.hold((number, *args), 0)
        return request(number, *args)

    def setcell(*args: Any) -> Any:
        if len(short_numbers(args)) == 3 and 0 <= args[2] < connection.states:
            return connection.hold((number, *args), connection.cells + 1)
        return request(number, *args)

    def putcells(*args: Any) -> Any:
        cells = short_numbers(args[0]) if connection.states and 0 < len(args) < 8 else []
        if cells and len(cells) % 2 == 0 and (len(args) == 1 or short_numbers(args[1:])):
            return connection.hold((number, cells, *args[1:]), connection.cells + len(cells) // 2)
        return request(number, *args)

    def run(*args: Any) -> Any:
        if connection.cells <= FEW_CELLS and len(args) == 1 and type(args[0]) is int and 0 <= args[0] <= FEW_GENERATIONS:
            return connection.hold((number, *args), sys.maxsize)
        return request(number, *args)

    function = {"new": new, "setcell": setcell, "putcells": putcells, "run": run}.get(name, make)
    function.__name__ = name
    return function


class Output(io.TextIOBase):
    """Sends what is printed to vastlife, a line at a time, so that it keeps its place among the script's messages."""

    encoding = "utf-8"
    unsent = ""

    def write(self, text: str) -> int:
        self.unsent += text
        if "\n" in text:
            self.flush()
        return len(text)

    def flush(self) -> None:
        text, self.unsent = self.unsent, ""
        if os.getpid() != own_process:
            sys.stderr.write(text)
        elif text:
            request(PRINT, text.encode(errors="replace").decode())


def explained(error: BaseException, script: str, missing_glife: str) -> str:
    """The last line of the script's own that led to an error, and its cause."""
    cause = f"{type(error).__name__}: {error}"
    frames = traceback.extract_tb(error.__traceback__)
    places = [(frame.filename, frame.lineno) for frame in frames if frame.filename.startswith(os.path.dirname(script))]
    if isinstance(error, SyntaxError):
        places.append((error.filename or script, error.lineno or 1))
        cause = f"SyntaxError: {error.msg} (if it is for Python 2, convert it to Python 3)"
    elif isinstance(error, ModuleNotFoundError) and error.name == "glife":
        cause = missing_glife
    elif type(error) is RuntimeError:
        cause = str(error)
    file, line = places[-1] if places else (script, 1)
    return f"{file}:{line}: {cause}"


def main() -> None:
    settings = json.loads(sys.argv[1])
    script = sys.argv[2]
    golly = types.ModuleType("golly")
    vars(golly).update({name: call(number, name) for number, name in enumerate(settings["calls"])})
    sys.modules["golly"] = golly
    sys.argv = [script]
    sys.path.insert(0, os.path.dirname(script))
    sys.path.extend(filter(None, [settings["gollys_folder"]]))
    sys.stdout = Output()
    vars(builtins)["input"] = lambda prompt="": request(INPUT, str(prompt))
    try:
        runpy.run_path(script, run_name="__main__")
    except KeyboardInterrupt:
        pass
    except SystemExit as ending:
        if ending.code:
            request(FAIL, f"{script}: it ended with sys.exit({ending.code!r})")
    except BaseException as error:
        request(FAIL, explained(error, script, settings["missing_glife"]).encode(errors="replace").decode())
    with contextlib.suppress(KeyboardInterrupt):
        sys.stdout.flush()
        request(WAIT)


main()
