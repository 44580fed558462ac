"""Each way from a command to a finished profile, and what it costs."""
import json
import os
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional

from programs import WORK, Command, build

FLAMEGRAPH_PL = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
# What simmer sets by itself, so that perf gets the same names and Node does the same work.
NODE_OPTIONS = "--perf-basic-prof-only-functions --interpreted-frames-native-stack"


@dataclass
class Usage:
    cpu_s: float
    rss_mib: float


@dataclass
class Cost:
    """Of the profiler alone."""
    cpu_s: float
    wait_s: float
    rss_mib: float
    scratch_mib: float


def run(command: Command, folder: Path, output: str = "output",
        env: Optional[dict[str, str]] = None) -> Usage:
    """Runs a command in `folder`, with its stdout in a file there."""
    # A child's peak RSS starts at its parent's, so a small program stands between it and Python.
    with open(folder / output, "wb") as stdout, open(folder / "errors", "w+b") as stderr:
        status = subprocess.call([build(WORK / "timed.c"), folder / "usage", *command], cwd=folder,
                                 stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr,
                                 env={**os.environ, **(env or {})})
    if status != 0:
        raise SystemExit(f"{command} failed:\n{(folder / 'errors').read_text(errors='replace')}")
    cpu_s, rss_kib, _ = map(float, (folder / "usage").read_text().split())
    return Usage(cpu_s, rss_kib / 1024)


# Takes the command and a folder. Gives each step's usage; the first includes the command's.
Profiler = Callable[[Command, Path], list[Usage]]


def bare(command: Command, folder: Path) -> list[Usage]:
    return [run(command, folder)]


def timer(hertz: int) -> Profiler:
    """What no profiler at this rate can do without; at 0, what no user of perf events can."""
    def profile(command: Command, folder: Path) -> list[Usage]:
        return [run([build(WORK / "timer.c"), str(hertz), *command], folder)]
    return profile


def simmer(program: Path, *options: str, is_first: bool = False) -> Profiler:
    """A first launch finds its cache empty."""
    def profile(command: Command, folder: Path) -> list[Usage]:
        usage = run([program, "run", *options, "--", *command], folder,
                    env={"SIMMER_CACHE": str(folder / "cache")} if is_first else None)
        return [usage, Usage(0, json.loads((folder / "output").read_text())["self"]["rss"])]
    return profile


def suite(program: Path, command: Command, launches: int) -> tuple[float, float]:
    """simmer's own CPU for each launch of a suite, and the time that each takes in all."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        workload = {"label": "work", "command": [str(word) for word in command]}
        plan = {"rounds": launches, "workloads": [workload]}
        (folder / "suite.json").write_text(json.dumps(plan))
        start = time.monotonic()
        usage = run([program, "suite", "suite.json"], folder)
        took_s = time.monotonic() - start
        results = [json.loads(line) for line in (folder / "output").read_text().splitlines()]
    return (usage.cpu_s - sum(result["cpu_s"] for result in results)) / launches, took_s / launches


def require_perf() -> None:
    if subprocess.getstatusoutput("perf --version")[0] != 0:
        raise SystemExit("make bench measures simmer against perf, and no perf works here. Put one "
                         "on the PATH, or choose rows without it: ROWS='growth draw latency index'")


def perf_record(*options: str) -> Profiler:
    require_perf()

    def profile(command: Command, folder: Path) -> list[Usage]:
        return [run(["perf", "record", "-e", "cpu-clock", "-F", "997", *options,
                     "--no-buildid-cache", "-o", "scratch.data", "--", *command], folder,
                    env={"NODE_OPTIONS": NODE_OPTIONS})]
    return profile


def perf(mode: str) -> Profiler:
    require_perf()

    def profile(command: Command, folder: Path) -> list[Usage]:
        exec_path = subprocess.getoutput("perf --exec-path")
        collapse = f"{exec_path}/scripts/python/stackcollapse.py"
        return [*perf_record("--call-graph", mode)(command, folder),
                run(["perf", "script", "--no-inline", "-i", "scratch.data", "-s", collapse], folder,
                    "scratch.folded"),
                run(["perl", FLAMEGRAPH_PL, "scratch.folded"], folder, "graph.svg")]
    return profile


def samply(command: Command, folder: Path) -> list[Usage]:
    """With names, as the others give them; samply would otherwise leave those to its viewer."""
    return [*perf_record("--call-graph", "dwarf,32768")(command, folder),
            run(["samply", "import", "--save-only", "--unstable-presymbolicate",
                 "-o", "profile.json", "scratch.data"], folder)]


def py_spy(command: Command, folder: Path) -> list[Usage]:
    """It may exit 1 although it has written its graph, when the program ends under it."""
    return [run(["sh", "-c", '"$@"; test -s graph.svg', "sh", "py-spy", "record", "--native",
                 "--subprocesses", "--rate", "997", "--output", "graph.svg", "--", *command],
                folder)]


def has_samply() -> bool:
    return shutil.which("samply") is not None


def measure(profiler: Profiler, command: Command) -> Cost:
    timed = build(WORK / "timed.c")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        first, *later = profiler([timed, folder / "timed", *command], folder)
        finished = time.monotonic()
        cpu_s, rss_kib, end = map(float, (folder / "timed").read_text().split())
        scratch = sum(path.stat().st_size for path in folder.glob("scratch.*"))
    # The first step's peak is the larger of its own and the program's.
    peaks = [step.rss_mib for step in later] + [first.rss_mib * (first.rss_mib > rss_kib / 1024)]
    return Cost(first.cpu_s - cpu_s + sum(step.cpu_s for step in later), finished - end,
                max(peaks), scratch / 2**20)
