"""Suites on more than one machine: a Slurm job array, and hosts over ssh."""
import json
import os
import shutil
import subprocess
from collections import Counter

import pytest
from harness import ROOT, Folded
from hosts import open_network

network = pytest.fixture(open_network, name="network", scope="module")


def stored(reports):
    return [json.loads(line) for line in (reports / "scoreboard.jsonl").read_text().splitlines()]


def count_launches(reports):
    return Counter((result["wl"], result["variant"], result["ok"]) for result in stored(reports))


@pytest.mark.skipif(os.geteuid() != 0 or not shutil.which("slurmd"),
                    reason="needs root, and Debian's slurmctld, slurmd, slurm-client and munge")
def test_a_slurm_array_merges_to_what_one_run_gives(simmer, build):
    alone = f"mkdir busy && {build('stages.c')} 4 && rmdir busy"
    workloads = [{"label": label, "command": ["sh", "-c", alone]} for label in "ab"]
    (simmer.cwd / "my suite.json").write_text(json.dumps({
        "variants": {"base": {}, "new": {}},
        "workloads": [*workloads, {"label": "broken", "command": ["false"]}]}))
    simmer("suite", "--rounds", 2, "--reports", "whole", "my suite.json", status=1)

    done = subprocess.run(
        [ROOT / "tests" / "one-node-slurm", simmer.cwd / "slurm", ROOT / "scripts" / "slurm-suite",
         "4", "my suite.json", "100% merged", "--wait", "--", "--rounds", "2"],
        timeout=300, check=False, **simmer.popen_options(env={"SIMMER": str(simmer.path)}))
    assert done.returncode == 1 and "Submitted batch job" in done.stdout, done.stderr
    merged = simmer.cwd / "100% merged"
    assert count_launches(merged) == count_launches(simmer.cwd / "whole")
    assert {(r["wl"], r["shard"]) for r in stored(merged)} == {
        ("a", "1/4"), ("b", "2/4"), ("broken", "3/4")}
    assert all((merged / r["dir"] / "whole.svg").exists() for r in stored(merged) if r["ok"])
    [work] = (simmer.cwd / "100% merged.shards").iterdir()
    assert sorted(path.stem for path in work.glob("*.passed")) == ["1", "2", "4"]
    assert "missing" not in (work / "merge.log").read_text()


def test_the_wait_for_quiet_is_on_the_host(simmer, network):
    host = network.add("quiet")
    (simmer.cwd / "suite.json").write_text(json.dumps({
        "quiet_cores": 0, "quiet_wait": 0.3, "workloads": [{"command": ["true"]}]}))
    done = simmer("suite", *network.options(host), "suite.json")
    assert "quiet still had" in done.stderr and host.cable.connections == 1


def test_bench_lists_and_runs_its_cases_on_a_host(simmer, network, build):
    host = network.add("box")
    shutil.copy(build("bench_cases.cc", "-lbenchmark"), simmer.cwd)
    simmer("bench", *network.options(host), "--copy", "bench_cases", "--min-time", 0.2,
           "--filter", r"framed/both|v\[", "./bench_cases")
    results = stored(simmer.cwd / "reports")
    assert [result["wl"] for result in results] == [
        "bench_cases:BM_Cap/v[0]", "bench_cases:framed/both"]
    graph = Folded((simmer.cwd / "reports" / results[1]["dir"] / "settled.folded").read_text())
    assert graph.percent("untimed_set_up") + graph.percent("untimed_tear_down") < 3
    assert results[1]["cpu"] == pytest.approx(1, rel=0.02) and host.cable.connections == 1
