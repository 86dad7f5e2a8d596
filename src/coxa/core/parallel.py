"""Using every core, for one item of work after another."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context

from threadpoolctl import threadpool_limits

from coxa.core import machine

CORES = min(machine.CORES, 8)


def in_threads[Item, Outcome](
    work: Callable[[Item], Outcome], items: Collection[Item]
) -> Iterator[Outcome]:
    """Yield `work(item)` in order, for work that mostly runs outside Python's lock."""
    if len(items) < 2:
        yield from map(work, items)
        return
    with threadpool_limits(1, "blas"):  # its own threads would fight these for the cores
        yield from _in_order(ThreadPoolExecutor(CORES), work, items)


def in_processes[Item, Outcome](
    work: Callable[[Item], Outcome], items: Iterable[Item]
) -> Iterator[Outcome]:
    """Yield `work(item)` in order. The processes take about a second to start."""
    return _in_order(ProcessPoolExecutor(CORES, get_context("spawn")), partial(_alone, work), items)


def _alone[Item, Outcome](work: Callable[[Item], Outcome], item: Item) -> Outcome:
    with threadpool_limits(1, "blas"):
        return work(item)


def _in_order[Item, Outcome](
    pool: Executor, work: Callable[[Item], Outcome], items: Iterable[Item]
) -> Iterator[Outcome]:
    """Yield the outcomes in order, with few items begun ahead, so that memory stays level."""
    begun: deque[Future[Outcome]] = deque()
    with pool:
        for item in items:
            begun.append(pool.submit(work, item))
            if len(begun) > 2 * CORES:
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()
