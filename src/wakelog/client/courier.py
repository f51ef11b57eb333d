"""The background thread that empties the spool: one for each key in a process."""

import atexit
import logging
import os
import sys
import threading
import time
from collections import deque
from functools import cache
from pathlib import Path

from wakelog.client.address import Address
from wakelog.client.api import backoff
from wakelog.client.blocking import finish
from wakelog.client.delivery import COURTESY_SECONDS, Delivery
from wakelog.client.errors import Unreachable
from wakelog.client.spool import Spool, spool_folder, spool_limit
from wakelog.model.problems import Problem, Throttled, Unavailable

logger = logging.getLogger("wakelog")

GATHER_SECONDS = 0.05
IDLE_ROUNDS = 3
EXIT_SECONDS = 2.0

_couriers: dict[tuple[Address, Path], "Courier"] = {}


def courier_for(address: Address) -> "Courier":
    place = (address, spool_folder(address.key))
    courier = _couriers.get(place) or _couriers.setdefault(place, Courier(*place))
    if courier.spool.segments():
        courier.rouse()
    return courier


class Courier:
    def __init__(self, address: Address, folder: Path) -> None:
        self.spool = Spool(folder, spool_limit())
        self.delivery = Delivery(address, self.spool)
        self.trouble: Problem | None = None
        self.answers_seen: deque[str] = deque(maxlen=1000)
        self.start_afresh()

    def start_afresh(self) -> None:
        self._changed = threading.Condition()
        self._running = self._roused = self._hold_wanted = False
        # Each `settle` takes a numbered ticket. These are the last one taken, tried and delivered.
        self._asked = self._tried = self._delivered = 0

    def post(self, line: bytes) -> None:
        self.spool.append(line)
        if not self._roused:
            self.rouse()

    def rouse(self) -> None:
        with self._changed:
            self._roused = True
            self._changed.notify_all()
            if not self._running:
                self._running = _started(threading.Thread(target=self._work, name="wakelog", daemon=True))

    def settle(self, timeout: float, *, outwait_outage: bool = False, ask_about_hold: bool = False) -> bool:
        """Waits for a trip that starts after this call, and says whether it left nothing behind."""

        def over() -> bool:
            hopeful = isinstance(self.trouble, Throttled | Unavailable)
            hopeful = hopeful and (outwait_outage or not isinstance(self.trouble, Unreachable))
            return self._delivered >= ticket or (self._tried >= ticket and not hopeful) or not self._running

        with self._changed:
            ticket = self._asked = self._asked + 1
            self._hold_wanted |= ask_about_hold
            self.rouse()
            self._changed.wait_for(over, timeout)
            return self._delivered >= ticket

    def rest(self) -> None:
        """Closes the open segment and the connection. Both open again when they are needed."""
        self.spool.turn_over(reopen=False)
        finish(self.delivery.api.wire.close())

    def _work(self) -> None:
        pauses, pause, idle, first = backoff(), 0.0, 0, True
        while True:
            with self._changed:
                if not self.trouble and not self._changed.wait_for(lambda: self._roused, COURTESY_SECONDS):
                    idle += 1
                    if idle > IDLE_ROUNDS:
                        self._running = False
                        self.rest()
                        return
                self._changed.wait_for(lambda: self._asked > self._tried, pause or GATHER_SECONDS)
                idle = 0 if self._roused else idle
                ticket, hold_wanted = self._asked, self._hold_wanted
                self._roused = self._hold_wanted = False
            trouble = self._trip(everything=first or ticket > self._delivered, ask_about_hold=hold_wanted)
            if trouble is None:
                pauses, pause, first = backoff(), 0.0, False
            else:
                pause = trouble.retry_after or next(pauses)
            with self._changed:
                self.trouble, self._tried = trouble, ticket
                self._delivered = self._delivered if trouble else ticket
                self._changed.notify_all()

    def _trip(self, *, everything: bool, ask_about_hold: bool) -> Problem | None:
        try:
            if self.trouble:
                # The open segment waits for the backlog, or an outage would leave a tiny file for each try.
                self.delivery.go(everything=everything, ask_about_hold=False)
            self.spool.turn_over(reopen=True)
            self.delivery.go(everything=everything, ask_about_hold=ask_about_hold)
        except Exception as error:
            problem = error if isinstance(error, Problem) else Problem(f"Sending failed: {error!r}.")
            if type(problem) is not type(self.trouble) and self.spool.waiting():
                logger.warning(
                    "%s Events wait in %s and will be sent later.", problem.detail, self.spool.folder
                )
            return problem
        return None


def _started(thread: threading.Thread) -> bool:
    if (workers := sys.modules.get("multiprocessing.util")) and not _exit_deadline.cache_info().currsize:
        # A forked worker leaves by `os._exit`, without running `atexit`.
        workers.Finalize(None, _flush_at_exit, exitpriority=0)
    try:
        thread.start()
    except RuntimeError:
        return False
    return True


@cache
def _exit_deadline() -> float:
    return time.monotonic() + EXIT_SECONDS


@atexit.register
def _flush_at_exit() -> None:
    for courier in list(_couriers.values()):
        waiting = courier.spool.waiting()
        if waiting and not courier.settle(_exit_deadline() - time.monotonic()):
            if courier.spool.in_memory:
                logger.error("%d events could be neither sent nor saved.", len(courier.spool.in_memory))
            elif not courier.trouble:
                logger.warning("Events wait in %s for this agent's next start.", courier.spool.folder)
        courier.rest()


def _forget_the_parent() -> None:
    for courier in _couriers.values():
        courier.spool.start_afresh()
        courier.start_afresh()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_the_parent)
