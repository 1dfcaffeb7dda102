"""Start the worker under bubblewrap or in Chromium, talk to it, and stop it when it passes a limit."""

import itertools
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import psutil

import course
import lib
from course.errors import CourseError
from course.grading.running.usage import Usage
from lib.labs import plain
from lib.labs.timing import SECONDS, too_slow

MB = 2**20
MEMORY, DISK, FILES, PROCESSES, REPLY = 2048 * MB, 1024 * MB, 10_000, 16, 16 * MB
OWN_PACKAGES = {
    "lib": Path(lib.__file__).resolve().parent,
    "course": Path(course.__file__).resolve().parent,
}
# Without its virtual environment's start-up files, which could point anywhere.
PYTHON = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
SCRATCH = ("/tmp", "/dev/shm")
TICK = 0.25
# A request that takes this many times its allowance on the clock is not getting a processor.
MOST_DELAY = 100
# Chromium's Python has this many times the time, and Chromium this much memory for itself.
BROWSER_SLOWDOWN, BROWSER_MEMORY = 3, 1536 * MB
# How `chromium.py` says that the code passed its time, and what the code needed in vain.
TOO_SLOW, OBSTACLE_FILE = 90, "obstacle"
APPARMOR_SETTING = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
APPARMOR_STEPS = """\
AppArmor restricts sandboxes here, as on Ubuntu 24.04. To allow bubblewrap's, run:
  sudo apt install bubblewrap apparmor-profiles
  sudo install -m 644 /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/
  sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict"""

_users = itertools.count(os.getpid() * 97)


@dataclass(frozen=True)
class Limits:
    """Processor seconds for one request, and how the worker is confined."""

    seconds: float = SECONDS
    sandboxed: bool = True
    unprivileged: bool = False
    """Whether root gives up its rights even without a sandbox."""
    memory: int = MEMORY
    in_chromium: bool = False
    """Whether the sandbox is Chromium's rather than bubblewrap's."""

    @property
    def waiting(self) -> float:
        """Seconds for code that sleeps, or that computes in other processes."""
        return (4 * self.seconds + 10) * self.slowdown

    @property
    def slowdown(self) -> int:
        """How many real seconds count as one."""
        return BROWSER_SLOWDOWN if self.in_chromium else 1


class Stopped(Exception):
    """The worker is gone. The message completes "This code …"."""


class Starved(Exception):
    """The machine left the worker without time or memory, which says nothing about its code."""


class CannotStart(Exception):
    """The worker failed before any student's code ran."""


class Cancelled(Exception):
    """The instructor interrupted the run."""


class Worker:
    """One process for one student's code."""

    def __init__(self, limits: Limits, cancelled: threading.Event | None = None) -> None:
        self.limits, self.cancelled = limits, cancelled or threading.Event()
        self.folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.seconds_used = 0.0
        user = _user(limits)
        if user and not limits.sandboxed:
            os.chown(self.folder.name, user, user)
        log = Path(self.folder.name, "log")
        try:
            with log.open("wb") as errors:
                self.process = subprocess.Popen(
                    _command(limits, user),
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    cwd=self.folder.name,
                    env=_environment(limits, self.folder.name),
                    start_new_session=True,
                )
        except OSError as error:
            self.folder.cleanup()
            raise CannotStart(str(error)) from None
        try:
            self.ask("hello")
        except (Stopped, Starved) as error:
            last_words = log.read_text(errors="replace").strip().rpartition("\n")[2]
            self.close()
            raise CannotStart(last_words or f"it {error}") from None
        except Cancelled:
            self.close()
            raise

    def ask(self, action: str, processor_time: float = 0, /, **details: Any) -> Any:
        """Make a request, and wait for the reply. Time spent queueing for a core is not counted."""
        reply: list[bytes] = []
        request = plain.dumps([action, details, processor_time]).encode() + b"\n"
        exchange = threading.Thread(
            target=self._exchange, args=(request, reply), daemon=True
        )
        exchange.start()
        allowed = max(self.limits.waiting, 2 * processor_time * self.limits.slowdown)
        usage, used = Usage(self.process.pid), 0.0
        for tick in itertools.count():
            exchange.join(TICK)
            if self.cancelled.is_set():
                raise Cancelled
            if not exchange.is_alive():
                break
            seconds = usage.seconds_since_last_look(TICK)
            used += seconds
            self.seconds_used += seconds
            if used > allowed:
                raise Stopped(too_slow(allowed))
            if tick * TICK > MOST_DELAY * allowed:
                raise Starved("got almost no processor time")
            self._require_modest(usage.memory)
        if not reply or not reply[0]:
            raise self._cause_of_death()
        try:
            return plain.loads(reply[0])
        except ValueError:
            raise Stopped("gave a result that is too large or cannot be read") from None

    def obstacle(self) -> str:
        """What the code needed since the last call, and Chromium's Python does not have."""
        report = Path(self.folder.name, OBSTACLE_FILE)
        if not self.limits.in_chromium or not report.exists():
            return ""
        needed = report.read_text("utf-8")
        report.unlink()
        return needed

    def close(self) -> None:
        """End the worker, and whatever it started."""
        if self.limits.in_chromium and self.process.returncode is None:
            for process in Usage(self.process.pid).processes():  # it has a group of its own
                with suppress(psutil.Error):
                    process.kill()
        with suppress(OSError):
            if os.name == "posix" and self.process.returncode is None:
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.wait()
        self.folder.cleanup()
        for pipe in (self.process.stdin, self.process.stdout):
            with suppress(OSError):
                # The raw file, since the buffer's lock may be held by an exchange that hangs.
                pipe.raw.close()  # type: ignore[union-attr]

    def _exchange(self, request: bytes, reply: list[bytes]) -> None:
        assert self.process.stdin and self.process.stdout
        with suppress(OSError, ValueError):
            self.process.stdin.write(request)
            self.process.stdin.flush()
            reply.append(self.process.stdout.readline(REPLY))

    def _cause_of_death(self) -> Exception:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(self.limits.waiting)
        code = self.process.returncode or 0
        number = -code if code < 0 else code - 128  # as bubblewrap reports a signal
        if os.name == "posix" and number == signal.SIGKILL:
            return Starved("was killed, as happens when the machine runs out of memory")
        is_timed_out = os.name == "posix" and number == signal.SIGVTALRM
        if is_timed_out or (self.limits.in_chromium and code == TOO_SLOW):
            return Stopped(too_slow(self.limits.seconds))
        return Stopped("crashed Python, or made it exit")

    def _require_modest(self, memory: int) -> None:
        """The kernel caps each process's memory and each folder's bytes, but not these totals."""
        files = 0
        with suppress(OSError, IndexError, psutil.Error):  # it may be starting or ending
            if self.limits.in_chromium:  # whose files are in its memory
                memory -= BROWSER_MEMORY
            elif self.limits.sandboxed:
                first = psutil.Process(self.process.pid).children()[0]
                root = Path(f"/proc/{first.pid}/root")
                for folder in () if root.samefile("/") else SCRATCH:
                    disk = os.statvfs(f"{root}{folder}")
                    files += disk.f_files - disk.f_ffree
                    memory += (disk.f_blocks - disk.f_bfree) * disk.f_frsize
        if memory > self.limits.memory:
            raise Stopped(f"used more than {self.limits.memory // MB} MB of memory")
        if files > FILES:
            raise Stopped(f"made more than {FILES:,} files")


def require_sandbox(limits: Limits, private: Iterable[Path] = ()) -> Limits:
    """The limits under which students' code can run here, without a view of the private paths."""
    try:
        Worker(limits).close()
    except CannotStart as error:
        if not limits.sandboxed:
            raise CourseError(f"Python could not be started: {error}") from None
        return _in_chromium(limits, str(error))
    for path, shown in itertools.product(private, [*_shown(), *OWN_PACKAGES.values()]):
        if limits.sandboxed and path.resolve().is_relative_to(shown.resolve()):
            raise CourseError(f"Students' code could read {path}. Move it out of {shown}.")
    return limits


def _in_chromium(limits: Limits, why: str) -> Limits:
    from course.site.packages import (
        packed_python,
    )  # which Gradescope's package cannot import

    is_restricted = (
        APPARMOR_SETTING.exists() and APPARMOR_SETTING.read_text().strip() == "1"
    )
    steps = f"\n{APPARMOR_STEPS}" if is_restricted else ""
    limits = replace(limits, in_chromium=True)
    try:
        packed_python()  # a download would count against the first worker's time
        Worker(limits).close()
    except (CannotStart, CourseError) as error:
        raise CourseError(
            f"No sandbox can start here, so nothing was graded.\nbubblewrap: {why}\n"
            f"Chromium: {error}\nYou can:\n"
            "- on Linux or in WSL 2, install bubblewrap 0.8 or newer (apt install bubblewrap), "
            "and allow it user namespaces;\n"
            "- on any system, run `make browser`, or: "
            "pip install playwright && playwright install chromium\n"
            "- upload the package from `course release` to Gradescope;\n"
            f"- pass --no-sandbox, for notebooks that you trust with all your files.{steps}"
        ) from None
    print(f"Grading in Chromium, which is slower, because: {why}{steps}", file=sys.stderr)
    return limits


def _user(limits: Limits) -> int | None:
    """Whom root's worker becomes. Processes are counted by user, so each worker gets its own."""
    is_confined = (limits.sandboxed or limits.unprivileged) and not limits.in_chromium
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    return 60_000 + next(_users) % 5000 if is_confined and is_root else None


def _command(limits: Limits, user: int | None) -> list[str]:
    if limits.in_chromium:
        return [
            sys.executable,
            "-P",
            "-c",
            "from course.grading.running.chromium import main; main()",
        ]
    caps = {
        "RLIMIT_AS": MEMORY,
        "RLIMIT_DATA": limits.memory,
        "RLIMIT_FSIZE": DISK,
        "RLIMIT_NOFILE": 64,
        "RLIMIT_CORE": 0,
    }
    if limits.sandboxed or user:
        caps["RLIMIT_NPROC"] = PROCESSES
    wrapper = _bubblewrap() if limits.sandboxed else []
    settings = plain.dumps({"user": user, "limits": caps})
    program = "from course.grading.running.worker import main; main()"
    return [*wrapper, str(PYTHON), "-S", "-P", "-B", "-c", program, settings]


def _bubblewrap() -> list[str]:
    program = shutil.which("bwrap")
    if program is None:
        raise CannotStart("bubblewrap is not installed.")
    command = [program, "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    command += ["--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts"]
    if os.geteuid() == 0:
        # Root makes the mounts, since Python may be in its home. The worker then gives root up.
        command += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    else:
        command += ["--unshare-user", "--disable-userns"]
    command += ["--proc", "/proc", "--dev", "/dev"]
    for folder in SCRATCH:
        command += ["--perms", "1777", "--size", str(DISK), "--tmpfs", folder]
    mounts = {path: path for path in _shown()}
    mounts |= {Path("/code", name): path for name, path in OWN_PACKAGES.items()}
    for inside, outside in mounts.items():
        command += ["--dir", str(inside.parent), "--ro-bind", str(outside), str(inside)]
    return [*command, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp"]


def _shown() -> list[Path]:
    """The system's libraries, Python and its packages: all that the sandbox sees of this machine."""
    prefixes = [Path("/"), Path("/usr"), Path(sys.base_prefix).resolve()]
    paths = {prefix / name for prefix in prefixes for name in ("lib", "lib64")}
    paths |= {
        Path("/etc/ld.so.cache"),
        Path("/etc/alternatives"),
        PYTHON,
        *_site_packages(),
    }
    return sorted(
        path for path in paths if path.exists() and not paths.intersection(path.parents)
    )


def _site_packages() -> list[Path]:
    return [
        Path(entry).resolve()
        for entry in sys.path
        if Path(entry).name in ("site-packages", "dist-packages")
    ]


def _environment(limits: Limits, folder: str) -> dict[str, str]:
    if limits.in_chromium:  # the page sees none of these
        code = [str(path.parent) for path in OWN_PACKAGES.values()]
        own = {"PYTHONPATH": os.pathsep.join(code), "PYTHONUTF8": "1"}
        return {**os.environ, **own, **dict.fromkeys(["TMPDIR", "TEMP"], folder)}
    if limits.sandboxed:
        home, code, inherited = "/tmp", ["/code"], {}
    else:
        home, inherited = folder, {} if limits.unprivileged else dict(os.environ)
        code = [str(path.parent) for path in OWN_PACKAGES.values()]
    return {
        **inherited,
        **dict.fromkeys(
            ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"
        ),
        "HOME": home,
        "LD_LIBRARY_PATH": inherited.get("LD_LIBRARY_PATH", f"{PYTHON.parents[1]}/lib"),
        "MPLBACKEND": "agg",
        "PYTHONHASHSEED": "0",
        "PYTHONPATH": os.pathsep.join([*code, *map(str, _site_packages())]),
        "PYTHONUTF8": "1",
    }
