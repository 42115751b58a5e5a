"""Shares out a process's CPU time among named stages, in a way that can be compared between processes.

A shared machine can run at half its speed for a minute at a time. So a tiny fixed loop is timed throughout each stage,
and the stage's work is the number of those loops that would have fitted into its own CPU time.
"""

import resource
import signal
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

REST = "everything else"
SAMPLE_SECONDS = 0.01


@dataclass
class Stage:
    user_seconds: float = 0
    kernel_seconds: float = 0
    loops_a_second: list[float] = field(default_factory=list)

    @property
    def work(self) -> float:
        return self.user_seconds * fmean(self.loops_a_second)


class Stopwatch:
    def __init__(self) -> None:
        self.stages: defaultdict[str, Stage] = defaultdict(Stage)
        self._current = REST
        self._since = resource.getrusage(resource.RUSAGE_SELF)

    def watch(self, stage: str, owner: Any, name: str) -> None:
        """Count every call of the function `owner.name` towards `stage`."""
        function = getattr(owner, name)

        def counted(*args: Any) -> Any:
            outer = self._current
            self._switch(stage)
            result = function(*args)
            self._switch(outer)
            return result

        setattr(owner, name, counted)

    @contextmanager
    def running(self) -> Iterator[None]:
        self._since = resource.getrusage(resource.RUSAGE_SELF)
        signal.signal(signal.SIGVTALRM, self._sample)
        signal.setitimer(signal.ITIMER_VIRTUAL, SAMPLE_SECONDS, SAMPLE_SECONDS)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            self._switch(REST)

    def _switch(self, stage: str) -> None:
        now, ended = resource.getrusage(resource.RUSAGE_SELF), self.stages[self._current]
        ended.user_seconds += now.ru_utime - self._since.ru_utime
        ended.kernel_seconds += now.ru_stime - self._since.ru_stime
        self._current, self._since = stage, now

    def _sample(self, *signal_arguments: Any) -> None:
        began = time.perf_counter()
        sum(number * number for number in range(2000))
        seconds = time.perf_counter() - began
        self.stages[self._current].loops_a_second.append(1 / seconds)
