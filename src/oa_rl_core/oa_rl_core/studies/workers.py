"""Where trials run: on this machine's cores, or on a Dask cluster."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager

from oa_rl_core.errors import InputError, RunError

_CONNECT_SECONDS = 10
_GO_ON = "finished trials are kept, and the same command goes on from them"


def _serve_parent() -> None:
    """Make this worker ignore Ctrl-C, which its parent handles, and exit when the parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


@contextmanager
def local_workers(count: int | None) -> Iterator[Executor]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else None
    others = set(multiprocessing.active_children())
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(count or cores, context, _serve_parent) as pool:
        try:
            yield pool
        except BrokenProcessPool:
            raise RunError(f"a worker died; {_GO_ON}") from None
        except BaseException:
            # A trial in Gazebo takes too long to wait for.
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
            raise


@contextmanager
def cluster_workers(address: str, say: Callable[[str], object]) -> Iterator[Executor]:
    try:
        import distributed  # noqa: PLC0415  An extra.
    except ModuleNotFoundError:
        raise InputError("cluster: Dask is not installed; `pip install '.[cluster]'`") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"cluster: no Dask scheduler answers at {address}") from None
    with client:
        say(f"Workers on the cluster now: {len(client.nthreads())}. Trials wait for a free one")
        try:
            yield client.get_executor(pure=False)
        except (distributed.KilledWorker, distributed.CancelledError, OSError) as error:
            raise RunError(f"the cluster failed ({type(error).__name__}); {_GO_ON}") from None
