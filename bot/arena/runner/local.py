"""Where batches run by default: on this machine."""

from concurrent.futures import Future, ThreadPoolExecutor

import structlog

from bot.arena.runner.cores import usable_cores
from bot.arena.runner.process_pool import ProcessPool

log = structlog.get_logger()


class LocalPool:
    def __init__(self, workers: int | None, *, timed: bool) -> None:
        cores = usable_cores()
        self._size = workers or cores
        if timed and self._size > cores:
            log.warning("timed games get a core each", asked=workers, workers=cores)
            self._size = cores
        self._crew = ProcessPool()
        self._threads = ThreadPoolExecutor(self._size, thread_name_prefix="runner")

    def size(self) -> int:
        return self._size

    def submit(self, request: bytes) -> Future[bytes]:
        return self._threads.submit(self._crew.run, request)

    def reply(self, future: Future[bytes]) -> bytes:
        return future.result()

    def close(self) -> None:
        self._crew.close()
        self._threads.shutdown(cancel_futures=True)
