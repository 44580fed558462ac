"""Runs simmer and its peers on the same work, in turns, and prints the ratios with their spread.

    make bench [ROWS='cpython draw'] [ROUNDS=3] [SECONDS_EACH=10]
"""
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median, stdev
from typing import Callable, Optional

import gate
import profilers
import programs
import readers
import redis_cost
import reports
import slowdown
from profilers import Cost, measure, run
from programs import Command

ROUNDS = int(os.environ.get("ROUNDS", 3))
SECONDS = float(os.environ.get("SECONDS_EACH", 10))
SIMMER = Path(sys.argv[1]).resolve()
# The least that the peer's cost over simmer's may be. Anything not listed must reach 1.
GOALS = {("cpython", "perf dwarf", "CPU"): 22, ("cpython", "perf dwarf", "wait"): 51,
         ("cpython", "perf dwarf", "memory"): 23, ("debuginfo", "samply import", "CPU"): 2,
         ("later", "samply import", "CPU"): 5, ("node", "samply import", "CPU"): 4,
         ("launch", "first release", "time"): 2, ("draw", "flamegraph.pl", "CPU"): 15,
         ("latency", "json.loads", "CPU"): 2, ("python", "py-spy", "CPU"): 2}
# Sampling may slow a program by this many points more than a bare timer does.
MOST_POINTS_OVER_TIMER = 1
# The most that a program of context switches may cost under the first, over that under the other.
SWITCH_GOALS = {("simmer", "perf dwarf"): 1.15, ("simmer --no-profile", "nothing"): 1.1}
# Recording waits may cost Redis this many percent more than profiling it without them.
MOST_FOR_WAITS = 5
missed: list[str] = []


def spread(values: list[float], form: str) -> str:
    return f"{median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


def show(row: str, peer: str, what: str, unit: str, ours: list[float], theirs: list[float],
         goal: Optional[float] = 1) -> None:
    ratios = [their / our for our, their in zip(ours, theirs)]
    goal = GOALS.get((row, peer, what), goal)
    short = goal is not None and median(ratios) < goal
    if short:
        missed.append(f"{row} {what} against {peer}")
    print(f"{row:10} {peer:14} {what:7} {median(ours):9.3f} {median(theirs):9.3f} {unit:4}"
          f" {spread(ratios, '.1f')}{f'  BELOW {goal}' if short else ''}", flush=True)


def fill_cache(command: Command) -> None:
    """Nothing is kept of a file until its second launch."""
    for _ in range(2):
        measure(profilers.simmer(SIMMER), command)


def profile_row(row: str) -> None:
    command = programs.PROGRAMS[row](SECONDS)
    # perf gives no Python frames, so simmer is not charged for them here.
    options = ["--runtime", "none"] if row == "cpython" else []
    is_first = row == "debuginfo"
    if not is_first:
        fill_cache(programs.PROGRAMS[row](SECONDS / 10))
    tools = {"simmer": profilers.simmer(SIMMER, *options, is_first=is_first),
             "perf dwarf": profilers.perf("dwarf,32768"),
             "simmer -g": profilers.simmer(SIMMER, "-g", is_first=is_first),
             "perf -g": profilers.perf("fp")}
    if row == "cpython":
        tools["simmer, first"] = profilers.simmer(SIMMER, *options, is_first=True)
    if profilers.has_samply():
        tools["samply import"] = profilers.samply
    costs: dict[str, list[Cost]] = {name: [] for name in tools}
    for _ in range(ROUNDS):
        for name, tool in tools.items():
            costs[name].append(measure(tool, command))
    for peer in (name for name in tools if not name.startswith("simmer")):
        ours, theirs = costs["simmer -g" if peer == "perf -g" else "simmer"], costs[peer]
        show(row, peer, "CPU", "s", [c.cpu_s for c in ours], [c.cpu_s for c in theirs])
        show(row, peer, "wait", "s", [c.wait_s for c in ours], [c.wait_s for c in theirs])
        show(row, peer, "memory", "MiB", [c.rss_mib for c in ours], [c.rss_mib for c in theirs],
             goal=None)
        print(f"{row:10} {peer:14} scratch {'':9} {median(c.scratch_mib for c in theirs):9.3f} MiB")
    if "simmer, first" in costs:
        show("  first", "perf dwarf", "CPU", "s", [c.cpu_s for c in costs["simmer, first"]],
             [c.cpu_s for c in costs["perf dwarf"]])


def later_row(row: str) -> None:
    """The large binary's launches in a suite, after the first two."""
    if not profilers.has_samply():
        print(f"{row:10} is left out, as samply is not on the PATH; conda-forge has it")
        return
    command = programs.large_binary(SECONDS)
    fill_cache(command)
    pairs = [(profilers.suite(SIMMER, command, 3)[0], measure(profilers.samply, command).cpu_s)
             for _ in range(ROUNDS)]
    show(row, "samply import", "CPU", "s", [pair[0] for pair in pairs], [pair[1] for pair in pairs])


def launch_row(row: str) -> None:
    """What is left of a launch when the program does nothing."""
    builds = (SIMMER, programs.first_release())
    rounds = [[profilers.suite(simmer, ["true"], 100) for simmer in builds] for _ in range(ROUNDS)]
    for index, what in enumerate(("CPU", "time")):
        show(row, "first release", what, "ms", [1e3 * ours[index] for ours, _ in rounds],
             [1e3 * theirs[index] for _, theirs in rounds])


def python_row(row: str) -> None:
    if not shutil.which("py-spy"):
        print(f"{row:10} is left out, as py-spy is not on the PATH; conda-forge has it")
        return
    command = programs.cpython(SECONDS)
    pairs = [(measure(profilers.simmer(SIMMER), command), measure(profilers.py_spy, command))
             for _ in range(ROUNDS)]
    show(row, "py-spy", "CPU", "s", [pair[0].cpu_s for pair in pairs],
         [pair[1].cpu_s for pair in pairs])


def slowdown_row(row: str) -> None:
    rivals = {"nothing": profilers.bare, "the timer alone": profilers.timer(997),
              "perf dwarf": profilers.perf_record("--call-graph", "dwarf,32768"),
              "simmer -F 199": profilers.simmer(SIMMER, "--runtime", "none", "-F", "199"),
              "simmer -g": profilers.simmer(SIMMER, "-g"),
              "simmer": profilers.simmer(SIMMER, "--runtime", "none"),
              "Python's frames": profilers.simmer(SIMMER)}
    program: Command = [sys.executable, programs.WORK / "interpreter.py", "turns"]
    trials = [slowdown.trial(program, rivals) for _ in range(12 * ROUNDS)]
    for name in rivals:
        percents = [trial[name] for trial in trials]
        print(f"{row:10} under {name:16} {mean(percents):+.2f}"
              f" ± {2 * stdev(percents) / len(percents) ** 0.5:.2f} %", flush=True)
    ours, floor, peer = (mean(trial[name] for trial in trials)
                         for name in ("simmer", "the timer alone", "perf dwarf"))
    if ours > floor + MOST_POINTS_OVER_TIMER or ours >= peer:
        missed.append(f"{row} of {ours:.1f}%, beside {floor:.1f}% for the timer alone"
                      f" and {peer:.1f}% for perf")


def switches_row(row: str) -> None:
    rivals = {"nothing": profilers.bare, "an idle event": profilers.timer(0),
              "simmer --no-profile": profilers.simmer(SIMMER, "--no-profile"),
              "perf dwarf": profilers.perf_record("--call-graph", "dwarf,32768"),
              "simmer": profilers.simmer(SIMMER),
              "simmer --count": profilers.simmer(SIMMER, "--count", "page-faults")}
    for tasks in ("threads", "processes"):
        program: Command = [programs.build(programs.WORK / "switches.c"), tasks]
        trials = [slowdown.trial(program, rivals) for _ in range(3 * ROUNDS)]
        costs = {name: [1 + trial[name] / 100 for trial in trials] for name in rivals}
        for name in rivals:
            print(f"{row:10} {tasks:9} under {name:19} {spread(costs[name], '.2f')} times bare",
                  flush=True)
        for (name, peer), goal in SWITCH_GOALS.items():
            ratio = median(ours / theirs for ours, theirs in zip(costs[name], costs[peer]))
            print(f"{row:10} {tasks:9} {name} over {peer}: {ratio:.2f}"
                  f"{f'  ABOVE {goal}' if ratio > goal else ''}", flush=True)
            if ratio > goal:
                missed.append(f"{row} of {tasks} under {name}")


def waiting_row(row: str) -> None:
    if not shutil.which("redis-server"):
        print(f"{row:10} is left out, as redis-server is not on the PATH")
        return
    rivals: dict[str, Command] = {
        "simmer, no callers": [SIMMER, "run", "-e", "cpu-clock:u", "--"],
        "simmer": [SIMMER, "run", "--"], "simmer --off-cpu": [SIMMER, "run", "--off-cpu", "--"]}
    trials = [redis_cost.trial(rivals) for _ in range(2 * ROUNDS)]
    for what in ("CPU", "wall"):
        for name in rivals:
            print(f"{row:10} Redis's {what:4} per request under {name:18}",
                  f"{spread([trial[name, what] for trial in trials], '+.1f')} %", flush=True)
        extra = median(trial["simmer --off-cpu", what] - trial["simmer", what] for trial in trials)
        if extra > MOST_FOR_WAITS:
            missed.append(f"{row} adds {extra:.1f}% to Redis's {what}")


def race(row: str, peer: str, make: Callable[[Path], None], ours: Command, theirs: Command) -> None:
    with tempfile.TemporaryDirectory() as name:
        make(Path(name) / "input")
        pairs = [(run(ours, Path(name)).cpu_s, run(theirs, Path(name)).cpu_s)
                 for _ in range(ROUNDS)]
    show(row, peer, "CPU", "s", [pair[0] for pair in pairs], [pair[1] for pair in pairs])


def draw_row(row: str) -> None:
    race(row, "flamegraph.pl", lambda path: readers.make_folded(path, 100),
         [SIMMER, "flame", "input"], ["perl", profilers.FLAMEGRAPH_PL, "input"])


def latency_row(row: str) -> None:
    race(row, "json.loads", lambda path: readers.make_trace(path, 1_000_000),
         [SIMMER, "latency", "--source", "input"],
         [sys.executable, "-c", "import json\nfor line in open('input'): json.loads(line)"])


def index_row(row: str) -> None:
    """Each launch writes the index again, so a launch of nothing times it."""
    for launches in (1000, 10000):
        with tempfile.TemporaryDirectory() as name:
            reports.make_report(Path(name) / "reports", launches)
            times = []
            for _ in range(ROUNDS):
                start = time.monotonic()
                run([SIMMER, "run", "--no-profile", "true"], Path(name))
                times.append(time.monotonic() - start)
        print(f"{row:10} of {launches} launches: {spread(times, '.3f')} s", flush=True)


def growth_row(row: str) -> None:
    """Ten times as much of one thing should cost at most ten times as much."""
    short = SECONDS / 5
    pairs = {"duration": (programs.cpython(short), programs.cpython(10 * short)),
             "threads": (programs.threads(short), programs.threads(short, 640)),
             "stacks": (programs.stacks(short, 1000), programs.stacks(short, 10000))}
    for name, commands in pairs.items():
        simmer = profilers.simmer(SIMMER, "-F", "9973" if name == "stacks" else "997")
        once, tenfold = (measure(simmer, command) for command in commands)
        growth = (tenfold.cpu_s / once.cpu_s, tenfold.rss_mib / once.rss_mib)
        print(f"{row:10} ten times the {name}: CPU {growth[0]:.1f} times, memory {growth[1]:.1f}")
        if max(growth) > 10:
            missed.append(f"{row} with {name}")


def gate_row(_: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        missed.extend(gate.gate_row(SIMMER, Path(name)))


def together_row(_: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        gate.together_row(SIMMER, Path(name))


ROWS: dict[str, Callable[[str], None]] = {
    **{name: profile_row for name in programs.PROGRAMS},
    "later": later_row, "launch": launch_row,
    "python": python_row, "slowdown": slowdown_row, "switches": switches_row, "growth": growth_row,
    "waiting": waiting_row, "draw": draw_row, "latency": latency_row, "index": index_row,
    "together": together_row, "gate": gate_row,
}


def main() -> None:
    wanted = sys.argv[2:] or list(ROWS)
    if not set(wanted) <= set(ROWS):
        raise SystemExit(f"the rows are: {' '.join(ROWS)}")
    print(f"{'work':10} {'peer':14} {'':7} {'simmer':>9} {'peer':>9} {'':4}",
          "peer over simmer: median (range)")
    for row in wanted:
        with tempfile.TemporaryDirectory() as cache:
            os.environ["SIMMER_CACHE"] = cache
            ROWS[row](row)
    if missed:
        raise SystemExit(f"goals missed: {'; '.join(missed)}")


main()
