"""Running many variants of a scene at once: on this machine's cores, or on a Dask cluster."""

import logging
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, Executor, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, Self

from numpy.typing import ArrayLike

from voxelgait.errors import VoxelgaitError
from voxelgait.jobs import SEARCH, Progress, give_way, usable_cores
from voxelgait.physics.runs import simulate_batch
from voxelgait.physics.scene import Scene
from voxelgait.physics.trace import Trace

Times = ArrayLike | Callable[[Scene], ArrayLike]
MOST_THREADS = 1024
CONNECT_SECONDS = 10
POLL_SECONDS = 0.1


class ClusterError(VoxelgaitError):
    """A Dask cluster cannot be reached or cannot do the work."""


@dataclass(frozen=True, eq=False)
class Batch:
    """What one worker does at a time: the arguments of one call of simulate_batch."""

    scene: Scene
    overrides: Sequence[Mapping[str, Any]]
    times: Times
    signals: Sequence[str]
    seeds: Sequence[int]


class Workers:
    """Threads, or the workers of a Dask scheduler. The results are the same for any number of either."""

    def __init__(self, count: int | None = None, scheduler: str | None = None) -> None:
        """count: threads, by default one for each core. scheduler: an address, or a scheduler file."""
        if count is not None and scheduler:
            raise VoxelgaitError("Give a number of workers or a scheduler: a cluster brings its own workers.")
        if count is not None and not 1 <= count <= MOST_THREADS:
            raise VoxelgaitError(f"There can be 1 to {MOST_THREADS} workers, not {count}.")
        self._scheduler = scheduler
        self._client = _connect(scheduler) if scheduler else None
        self._executor: Executor = (
            self._client.get_executor(pure=False)
            if self._client
            else ThreadPoolExecutor(count or usable_cores(), "voxelgait-worker", give_way, (SEARCH,))
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._client:
            self._client.close()
        else:
            self._executor.shutdown(cancel_futures=True)

    def simulate(
        self,
        scene: Scene,
        overrides: Sequence[Mapping[str, Any]],
        times: Times,
        *,
        signals: Sequence[str] = ("x", "y", "z"),
        seeds: Sequence[int] | None = None,
        progress: Progress | None = None,
    ) -> list[Trace]:
        """As simulate_batch, cut into batches that fill the simulator's lanes and spread over the workers."""
        seeds = [0] * len(overrides) if seeds is None else seeds
        size = scene.simulator().batch_size
        cuts = (slice(first, first + size) for first in range(0, len(overrides), size))
        return self.run([Batch(scene, overrides[cut], times, signals, seeds[cut]) for cut in cuts], progress)

    def run(
        self, batches: Sequence[Batch], progress: Progress | None = None, reports: bool = False
    ) -> list[Trace]:
        """The traces of all batches, in order.

        `progress` is checked, for pausing and cancelling. It only hears how many are done if this `reports`.
        """
        progress = progress or Progress()
        shared = None if self._client else progress  # it cannot travel to another process
        futures: list[Future[list[Trace]]] = []
        try:
            futures += (self._executor.submit(_run_batch, batch, shared) for batch in batches)
            while True:
                done, waiting = wait(futures, POLL_SECONDS, FIRST_EXCEPTION)
                for future in done:
                    future.result()
                if reports and (share := len(done) / len(futures) if futures else 1.0) != progress.fraction:
                    progress.report(share)
                progress.check()
                if not waiting:
                    return [trace for future in futures for trace in future.result()]
                if self._client and self._client.status != "running":
                    raise CancelledError
        except KeyboardInterrupt:
            progress.cancel()  # or the threads would finish their batches first
            raise
        except Exception as error:
            if not self._client or isinstance(error, VoxelgaitError):
                raise
            cause = "the connection was lost" if isinstance(error, CancelledError) else repr(error)
            raise ClusterError(
                f"The cluster at {self._scheduler} failed: {cause}. Its scheduler and workers all need "
                "this version of voxelgait. A run goes on from its last generation with --resume."
            ) from error
        finally:
            for future in futures:
                future.cancel()


def _run_batch(batch: Batch, progress: Progress | None) -> list[Trace]:
    return simulate_batch(
        batch.scene, batch.overrides, batch.times, signals=batch.signals, seeds=batch.seeds, progress=progress
    )


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise ClusterError("A cluster needs Dask: pip install 'voxelgait[cluster]'.") from None
    address = scheduler
    if scheduler.endswith(".json"):  # Dask would wait for ever for a file that is not there
        from voxelgait.io import files

        written = files.parse_json(files.read_text(scheduler), scheduler)
        address = str(written.get("address")) if isinstance(written, dict) else "none in the file"
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise ClusterError(
            f"No Dask scheduler answers at '{address}' ({error}). 'dask scheduler' prints its address."
        ) from None
    if not client.nthreads():
        logging.getLogger(__name__).warning("The cluster has no workers yet. Waiting for 'dask worker'.")
    return client
