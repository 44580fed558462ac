"""scripts/slurm-suite, against a real Slurm of one node."""
import json
import os
import shutil
import subprocess
from collections import Counter

import pytest
from harness import ROOT
from stored_results import lines_of


def count_launches(reports):
    return Counter((result["wl"], result["variant"], result["ok"]) for result in lines_of(reports))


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
    assert {(r["wl"], r["shard"]) for r in lines_of(merged)} == {
        ("a", "1/4"), ("b", "2/4"), ("broken", "3/4")}
    assert all((merged / r["dir"] / "whole.svg").exists() for r in lines_of(merged) if r["ok"])
    [work] = (simmer.cwd / "100% merged.shards").iterdir()
    assert sorted(path.stem for path in work.glob("*.passed")) == ["1", "2", "4"]
    assert "missing" not in (work / "merge.log").read_text()
