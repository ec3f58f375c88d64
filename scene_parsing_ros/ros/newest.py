"""Slow work off the executor, always on the newest input."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

Item = TypeVar("Item")


class NewestWorker(Generic[Item]):
    """A thread with a mailbox of one. An item that is still waiting when the next arrives is dropped."""

    def __init__(self, work: Callable[[Item], None]) -> None:
        self._work = work
        self._changed = threading.Condition()
        self._waiting: Item | None = None
        self._closed = False
        self._thread = threading.Thread(target=self._run, name="parser", daemon=True)
        self._thread.start()

    def offer(self, item: Item) -> bool:
        """Whether it displaced another."""
        with self._changed:
            displaced, self._waiting = self._waiting, item
            self._changed.notify()
        return displaced is not None

    def close(self) -> None:
        """Wait for the item in hand, and drop any other."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._waiting is not None)
                item, self._waiting = self._waiting, None
                if self._closed or item is None:
                    return
            self._work(item)
