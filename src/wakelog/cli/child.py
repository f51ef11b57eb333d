"""Runs another program as if Wakelog were not in between: same streams, same signals."""

import os
import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

if sys.platform == "win32":
    import subprocess

    @contextmanager
    def holding_signals() -> Iterator[None]:
        # The console gives Ctrl-C to the child too.
        before = signal.signal(signal.SIGINT, lambda *_: None)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, before)

    def run_child(command: list[str], environment: Mapping[str, str]) -> int:
        return subprocess.call(command, env=environment)

else:
    FROM_KEYBOARD = {signal.SIGINT, signal.SIGQUIT}
    PASSED_ON = FROM_KEYBOARD | {signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2}
    WATCHED = PASSED_ON | {signal.SIGCHLD}
    IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)
    SI_KERNEL = 0x80

    @contextmanager
    def holding_signals() -> Iterator[None]:
        """Keeps signals for `run_child` to collect. Enter it before any thread starts."""
        on_child = signal.signal(signal.SIGCHLD, lambda *_: None)
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, WATCHED)
        try:
            yield
        finally:
            # What came after the child ended must not replace its exit status.
            while late := signal.sigpending() & WATCHED:
                signal.sigwait(late)
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            signal.signal(signal.SIGCHLD, on_child)

    def run_child(command: list[str], environment: Mapping[str, str]) -> int:
        """The exit status, or the negated number of the signal that ended it."""
        child = os.posix_spawnp(command[0], command, environment, setsigmask=(), setsigdef=IGNORED_BY_PYTHON)
        while True:
            ended, status = os.waitpid(child, os.WNOHANG)
            if ended:
                return os.waitstatus_to_exitcode(status)
            number, typed = _next_signal()
            # The terminal has sent it to the child already, and a second Ctrl-C often means "force".
            if number in PASSED_ON and not (typed and number in FROM_KEYBOARD):
                with suppress(PermissionError):
                    os.kill(child, number)

    def _next_signal() -> tuple[int, bool]:
        """A signal, and whether the terminal sent it."""
        if sys.platform == "darwin":
            return signal.sigwait(WATCHED), os.isatty(0) and os.tcgetpgrp(0) == os.getpgrp()
        details = signal.sigwaitinfo(WATCHED)
        return details.si_signo, details.si_code == SI_KERNEL
