"""What the benchmarks share: timing a call or a process, installing peers, and printing tables."""

import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

#: Bytes on macOS, kibibytes elsewhere.
_RSS_A_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10
_SAMPLING_SECONDS = 0.5


class Timing(NamedTuple):
    """What a process cost, and what it printed."""

    seconds: float
    cpu_seconds: float
    megabytes: float
    said: str = ""

    def figures(self) -> tuple[str, str, str]:
        """Seconds, CPU seconds and megabytes, as cells of a table."""
        return f"{self.seconds:.2f}", f"{self.cpu_seconds:.2f}", f"{self.megabytes:.0f}"


def timed(work: Callable[..., Any], *arguments: object) -> tuple[Any, float]:
    """The result of a call, and its seconds."""
    start = time.perf_counter()
    return work(*arguments), time.perf_counter() - start


def in_new_process(work: Callable[..., Any], *arguments: object) -> Any:
    """The result of a call that runs apart, so that ``own_peak`` is that of this work alone."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def own_peak() -> float:
    """The most megabytes that this process has held so far."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / _RSS_A_MEGABYTE


def run(
    command: Sequence[object], folder: Path | None = None, env: Mapping[str, str] | None = None
) -> Timing:
    """Time a process, and stop the benchmark if it fails. Memory includes its workers'."""
    words, done, samples = list(map(str, command)), threading.Event(), [0.0]
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            words, cwd=folder, env={**os.environ, **(env or {})}, stdout=out, stderr=errors
        )

        def sample() -> None:
            while not done.wait(_SAMPLING_SECONDS):
                samples.append(_family_megabytes(process.pid))

        threading.Thread(target=sample, daemon=True).start()
        _, status, used = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        done.set()
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(words)[:200]} failed:\n{errors.read()[-2000:]}")
        peak = max(used.ru_maxrss / _RSS_A_MEGABYTE, *samples)
        return Timing(seconds, used.ru_utime + used.ru_stime, peak, out.read().strip())


def _family_megabytes(pid: int) -> float:
    table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True)
    rows = [list(map(int, line.split())) for line in table.splitlines()]
    return sum(rss for own, parent, rss in rows if pid in (own, parent)) / 1024


def compiled(folder: Path) -> dict[str, str]:
    """The environment in which a program keeps its compiled modules, as an installed one does."""
    return {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "compiled")}


def install(folder: Path, *packages: str) -> Path:
    """The Python of a new environment that has these peers."""
    subprocess.run(["uv", "venv", "-q", "--python", sys.executable, folder], check=True)
    subprocess.run(["uv", "pip", "install", "-q", "--python", folder, *packages], check=True)
    return folder / "bin" / "python"


def print_header(*titles: str) -> None:
    """Begin a Markdown table."""
    print()
    print_row(*titles)
    print("|---" * len(titles) + "|")


def print_row(*cells: object) -> None:
    """A row of a Markdown table, shown at once."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)
