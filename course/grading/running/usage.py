"""The time and memory that a worker uses, measured so that the machine's load adds nothing."""

from contextlib import suppress

import psutil

ASLEEP = (psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE)


class Usage:
    """Samples a process and all that it has started."""

    def __init__(self, pid: int) -> None:
        self.pid, self.memory = pid, 0
        self.processor_time: float | None = None

    def seconds_since_last_look(self, interval: float) -> float:
        """The processor time used, plus the interval if all are asleep by their own choice."""
        total, self.memory, is_awake = 0.0, 0, False
        for process in self.processes():
            with suppress(psutil.Error):
                times = process.cpu_times()
                total += times.user + times.system
                total += times.children_user + times.children_system
                self.memory += process.memory_info().rss
                is_awake |= psutil.LINUX and any(
                    psutil.Process(thread.id).status() not in ASLEEP
                    for thread in process.threads()
                )
        before, self.processor_time = self.processor_time, total
        used = interval if before is None else max(total - before, 0)
        # Only Linux tells a thread that queues for a core from one that sleeps.
        is_asleep = not is_awake if psutil.LINUX else not used
        return used + interval * is_asleep

    def processes(self) -> list[psutil.Process]:
        """The process and all its descendants."""
        with suppress(psutil.Error):  # it may be ending
            first = psutil.Process(self.pid)
            return [first, *first.children(recursive=True)]
        return []
