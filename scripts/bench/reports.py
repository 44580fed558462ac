"""Makes a large report directory, for timing what simmer does with one."""
import json
import random
from pathlib import Path

VARIANTS = ("base", "new")
ROUNDS = 5


def made_up_result(number: int, seconds: int) -> dict[str, object]:
    """A suite's launch, with as many threads, functions, windows and readings as a real one."""
    workload, rest = divmod(number, len(VARIANTS) * ROUNDS)
    run, variant = rest // len(VARIANTS) + 1, VARIANTS[rest % len(VARIANTS)]
    label = f"work{workload}-{variant}-{run}"
    cpu = round((1 + workload % 9) * random.Random(number).gauss(1, 0.01), 5)
    counters = {"task-clock": seconds * 10**9, "page-faults": 1234}
    return {
        "schema": 1, "dir": label, "wl": f"work{workload}", "label": label, "kind": "native",
        "variant": variant, "base": VARIANTS[0], "run": str(run), "mode": "-",
        "command": ["./work", str(workload)], "host": "bench", "arch": "x86_64", "pid": number,
        "t_launch": "2030-01-02T03:04:05", "machine": {"cpu": "A CPU", "cpus": 2, "kernel": "6.1"},
        "ok": True, "exit": 0, "wall_s": seconds, "cpu_s": seconds, "unit": "op", "cpu": cpu,
        "cpu_ci": [cpu - 0.01, cpu + 0.01], "settled": True, "settled_from": 1, "warmup": "flat",
        "settled_spans": [[1, seconds]], "rss": 12.5, "rss_peak": 13, "other_cores": 0.1,
        "counters": counters, "launch_counters": counters, "warnings": [],
        "threads": [{"name": f"worker-{n}", "count": 1, "cpu_s": seconds / 4, "counters": counters,
                     "launch_counters": counters} for n in range(4)],
        "functions": [{"name": f"function_{n}", "share": 0.1, "ms": 0.5} for n in range(10)],
        "series": [[t, t * 0.75, 0, 12.5] for t in range(1, seconds + 1)],
        "windows": [{"t0": n / 2, "t1": (n + 1) / 2, "ops": 100, "cpu": cpu, "settled": n > 1}
                    for n in range(2 * seconds)],
    }


def make_report(folder: Path, launches: int, seconds: int = 30) -> None:
    """Stores the launches in `folder`, without pages: `simmer report` makes those."""
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "scoreboard.jsonl", "w") as scoreboard:
        for number in range(launches):
            result = made_up_result(number, seconds)
            line = json.dumps(result, separators=(",", ":")) + "\n"
            launch = folder / str(result["dir"])
            launch.mkdir()
            (launch / "result.json").write_text(line)
            scoreboard.write(line)
