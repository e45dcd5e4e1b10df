"""One source, two speeds: kernels run as plain Python until the work pays for loading Numba."""

import os
import sys
import threading
import zlib
from collections import defaultdict
from collections.abc import Callable
from functools import cache, partial, wraps
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


class Patience(NamedTuple):
    """The seconds of plain Python to put up with, since loading cached kernels takes about half a second."""

    one_job: float = 0.4
    in_all: float = 0.1  # Many small jobs are a sign of many more to come.
    counted: float = 0.0125  # the most that one job adds to those


patience = Patience()
_OPTIONS = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz", "nnan"}}
_unregistered: list[tuple[Callable[..., Any], Callable[..., Any], dict[str, Any]]] = []
_compiled: dict[Callable[..., Any], Any] = {}
_spent: defaultdict[str, float] = defaultdict(float)
_paid: set[str] = set()
ready: dict[Callable[..., Any], Any] = {}  # paid for, and called without a check of types
_lock = threading.Lock()


if hasattr(os, "register_at_fork"):  # A child must not inherit the lock from a thread that it does not have.
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


def kernel(function: F) -> F:
    """Mark a function that compiled code may call. It allocates nothing, so needs no reference counts."""
    _unregistered.append((function, function, {"_nrt": False}))
    return function


def inlined(function: F) -> F:
    """Mark a kernel so small that calling it would cost more than its work."""
    _unregistered.append((function, function, {"_nrt": False, "forceinline": True}))
    return function


def viewing(function: F) -> F:
    """Mark a small kernel that returns a view. Only if it is pasted into its caller does no reference leak."""
    _unregistered.append((function, function, {"_nrt": True, "inline": "always"}))
    return function


def allocating(function: F) -> F:
    """Mark a kernel that makes arrays."""
    _unregistered.append((function, function, {"_nrt": True}))
    return function


def interpreted_as(shortcut: Callable[..., Any]) -> Callable[[F], F]:
    """Mark a kernel whose loops are one NumPy call, which plain Python makes in their place.

    NumPy has no arithmetic for wide numbers, so those always take the loops.
    """

    def mark(loops: F) -> F:
        @wraps(loops)
        def either(table: Any, *arguments: Any) -> Any:
            return (loops if table.dtype == complex else shortcut)(table, *arguments)

        _unregistered.append((either, loops, {"_nrt": False}))
        return either  # type: ignore[return-value]

    return mark


def choose(function: F, seconds: float, account: str = "floats") -> F:
    """`function` compiled, or as it stands while `seconds` of plain Python are the better bargain.

    Code that is compiled separately keeps a separate `account`, so rare work never waits for a compile.
    """
    if account not in _paid:
        _spent[account] += min(seconds, patience.counted)
        if seconds < patience.one_job and _spent[account] < patience.in_all:
            return function
        _paid.add(account)
    return partial(_call, _compiled.get(function) or _compile(function))  # type: ignore[return-value]


def choose_for_good(function: F, seconds: float) -> F:
    """As `choose`, for a caller whose arguments never change type. Compiled code is then left in `ready`."""

    def pin(*arguments: Any) -> Any:
        import numba

        ready[function] = _compiled[function].compile(tuple(map(numba.typeof, arguments)))
        return ready[function](*arguments)

    return function if choose(function, seconds) is function else pin  # type: ignore[return-value]


def unmasked(error: BaseException) -> BaseException:
    """Ctrl-C during a compiled call that returns arrays comes out of Numba as the cause of a SystemError."""
    while isinstance(error, SystemError) and error.__cause__:
        error = error.__cause__
    return error


def _call(compiled: Any, *arguments: Any) -> Any:
    try:
        return compiled(*arguments)
    except SystemError as error:
        raise unmasked(error) from None


def prefer_compiled() -> None:
    """Use compiled code from now on, however small the job, as a server or a benchmark would want."""
    _paid.update({"floats", "lanes"})


def be_patient(one_job: float, in_all: float) -> None:
    """Stay with plain Python for jobs up to so many seconds, as a program that knows its own future may prefer."""
    global patience
    patience = Patience(one_job, in_all, counted=in_all)


def _compile(function: Callable[..., Any]) -> Any:
    import numba

    with _lock:
        if not _compiled:
            _announce_compiles()
        while _unregistered:
            _register(*_unregistered.pop())
        if function not in _compiled:
            # Numba's cache notices edits to the entry's own file only, so name it after all the sources.
            function.__qualname__ += f"_{_fingerprint():08x}"
            try:
                _compiled[function] = numba.njit(function, cache=True, nogil=True, **_OPTIONS)
            except RuntimeError:  # No folder can be written, not even the user's cache.
                _compiled[function] = numba.njit(function, nogil=True, **_OPTIONS)
        return _compiled[function]


def _register(called: Callable[..., Any], source: Callable[..., Any], options: dict[str, Any]) -> None:
    from numba.extending import overload

    def implement(*_types: Any) -> Callable[..., Any]:
        return source

    inline = options.pop("inline", "never")
    overload(called, jit_options=_OPTIONS | options, strict=False, inline=inline)(implement)


@cache
def _fingerprint() -> int:
    return zlib.crc32(b"".join(source.read_bytes() for source in sorted(Path(__file__).parent.rglob("*.py"))))


def _announce_compiles() -> None:
    from numba.core import event

    class Notice(event.Listener):  # type: ignore[misc]
        given = False

        def on_start(self, started: Any) -> None:
            ours = started.data["dispatcher"] in _compiled.values()
            if ours and not self.given and sys.stderr and sys.stderr.isatty():
                self.given = True
                print("oddsmith: compiling, for up to a minute. Later runs reuse the result.", file=sys.stderr)

        def on_end(self, ended: Any) -> None:
            pass

    event.register("numba:compile", Notice())
