"""Profiles an hour of 1,000 threads, with --off-cpu and without at once, and replays both.

    make hour [SECONDS_IN_ALL=3600]
"""
import json
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from profilers import run
from programs import WORK, build

SIMMER = Path(sys.argv[1]).resolve()
SECONDS = os.environ.get("SECONDS_IN_ALL", "3600")
SERVICE = build(WORK / "service.c")
MOST_MB, MOST_LOST = 100, 0.001


def read_graphs(reports: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in (reports / "service").glob("*.folded")}


def holds(options: list[str]) -> bool:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        launch = run([SIMMER, "run", "--cap", SECONDS, *options, SERVICE, "1000", "0.15"], folder)
        result = json.loads((folder / "output").read_text())
        replay = run([SIMMER, "replay", "--reports", "again", "reports/service"], folder)
        graphs = read_graphs(folder / "reports")
        is_same = bool(graphs) and graphs == read_graphs(folder / "again")
    samples, lost = result["profile"]["samples"], result["profile"]["lost"]
    launch_mb, replay_mb = (usage.rss_mib * 2**20 / 1e6 for usage in (launch, replay))
    print(f"{' '.join(['run', *options]):14} {launch_mb:.0f} MB, {result['self']['cpu_s']:.0f} s of"
          f" CPU, {lost} of {samples} samples lost; replay: {replay_mb:.0f} MB,"
          f" {replay.cpu_s:.1f} s, {'the same' if is_same else 'OTHER'} graphs", flush=True)
    return bool(is_same and launch_mb < MOST_MB and lost < MOST_LOST * samples)


with ThreadPoolExecutor() as pool:
    if not all(list(pool.map(holds, [[], ["--off-cpu"]]))):
        raise SystemExit(f"the goals are {MOST_MB} MB, {MOST_LOST:.1%} lost and the same graphs")
