"""The ranks of an mpi4py communicator, or this process alone."""

from collections.abc import Callable
from typing import Any, TypeVar

from ._core import Error

T = TypeVar("T")


class Ranks:
    def __init__(self, comm: Any = None) -> None:
        if comm is not None and not hasattr(comm, "py2f"):
            raise TypeError(f"comm is a {type(comm).__name__}, expected a communicator of mpi4py")
        self.comm = comm
        self.rank: int = 0 if comm is None else comm.rank
        self.size: int = 1 if comm is None else comm.size

    def gather(self, value: T) -> list[T]:
        return [value] if self.size == 1 else list(self.comm.allgather(value))

    def agree(self, work: Callable[[], T]) -> T:
        """Runs `work`, which must not communicate. If it fails on any rank it does on all, so that none waits."""
        try:
            result = work()
        except Exception as error:
            self.gather(str(error) or repr(error))
            raise
        if failure := next(filter(None, self.gather("")), None):
            raise Error(failure)
        return result

    def on_root(self, work: Callable[[], T]) -> T:
        result: Any = self.agree(lambda: work() if self.rank == 0 else None)
        return self.gather(result)[0]  # type: ignore[no-any-return]

    def share(self, items: list[T]) -> list[T]:
        return items[len(items) * self.rank // self.size : len(items) * (self.rank + 1) // self.size]
