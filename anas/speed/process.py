"""A process for each device: none inherits another's memory or compiled code, and its log stays inside."""

import math
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

from anas.errors import AnasError
from anas.runs.jobs import Job, Result
from anas.training.loading import warm_up
from anas.workers.contract import JobLostError, Routine
from anas.workers.process import WorkerProcess

Value = TypeVar("Value")


class CallError(AnasError):
    """The function raised an error, or its process died."""


@dataclass(frozen=True, kw_only=True)
class _Returned(Result):
    value: object


@dataclass(frozen=True)
class KerasProcess:
    worker: WorkerProcess

    def call(self, function: Callable[[], Value]) -> Value:
        """Run a function that can be pickled, and return its result."""
        while not self.worker.wait_until_ready(timeout=1):
            pass
        self.worker.begin(cast(Job, function))
        result = None
        try:
            while result is None:
                result = self.worker.wait_for_result(timeout=1)
        except JobLostError as loss:
            raise CallError(str(loss)) from None
        if not isinstance(result, _Returned):
            raise CallError(str(result.error).strip().partition("\n")[0].removeprefix("AnasError: "))
        return cast(Value, result.value)


@contextmanager
def keras_process(environment: Mapping[str, str]) -> Iterator[KerasProcess]:
    """Start a process with these environment variables, which loads Keras and ends with the block."""
    routine = Routine(perform=_call, warm_up=warm_up, hang_seconds=math.inf, growth_bytes=sys.maxsize)
    with closing(WorkerProcess(routine, environment)) as worker:
        yield KerasProcess(worker)


def _call(function: Any, data: Path, beat: Callable[[], None]) -> Result:
    return _Returned(value=function())
