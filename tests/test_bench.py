"""simmer bench, on cases whose cost is known."""
import json
import shutil
from urllib.parse import quote

import pytest


@pytest.fixture(scope="module")
def cases(build):
    return build("bench_cases.cc", "-lbenchmark")


def bench(simmer, binary, pattern, *flags, min_time=0.2, status=0):
    return simmer.launches(simmer("bench", "--min-time", min_time, "--filter", pattern, *flags,
                                  binary, status=status))


def untimed_percent(graph):
    return graph.percent("untimed_set_up") + graph.percent("untimed_tear_down")


def test_each_name_runs_once_whatever_it_holds(simmer, cases):
    results = bench(simmer, cases, "BM_", min_time=0.02)
    names = ["BM_T<char *>", "BM_T<char>", "BM_Cap/a+b", "BM_Cap/aab", "BM_Cap/v[0]",
             '-BM_Cap/ (x|y){2}.*?^$\\ "é" NaN, \ufffd']
    assert [result["wl"] for result in results] == [f"bench_cases:{name}" for name in names]
    index = (simmer.cwd / "reports" / "index.html").read_text()
    for result, name in zip(results, names):
        report = json.loads((result.folder / "benchmark.json").read_text(errors="replace"))
        assert [row["name"] for row in report["benchmarks"]] == [name]
        assert result["benchmark"]["name"] == name
        assert (result.folder / "settled.svg").exists() and quote(result["dir"]) + "/" in index


@pytest.mark.parametrize("case, windows", [
    ("before", 1), ("after", 1), ("both", 1), ("once", 1), ("parallel", 1), ("repeated", 3),
    ("aggregated", 2), ("growing", 1), ("sleepy", 1), ("manual", 1),
])
def test_only_the_timed_run_is_settled(simmer, cases, case, windows):
    [result] = bench(simmer, cases, case)
    graph = result.folded("settled")
    assert untimed_percent(graph) < 3 and graph.percent("timed_work") > 85
    assert (result["unit"], result["cpu"]) == ("iter", pytest.approx(1, rel=0.05))
    assert len(result["settled_spans"]) == windows


def test_an_ordinary_user_and_a_stripped_binary_fare_as_well(ordinary, cases, build):
    stripped = build("bench_cases.cc", "-lbenchmark", "-s")
    [result] = bench(ordinary, stripped, "framed/both")
    [[start, end]] = result["settled_spans"]
    assert result["cpu"] == pytest.approx(1, rel=0.02)
    assert result["wall_s"] - end > 0.19 and end - start > 0.19
    [result] = bench(ordinary, cases, "framed/both")
    assert untimed_percent(result.folded("settled")) < 3


def test_work_on_other_threads_is_part_of_the_cost(simmer, cases):
    [result] = bench(simmer, cases, "delegating", min_time=1)
    assert result["cpu"] == pytest.approx(10, rel=0.12)
    assert result["benchmark"]["cpu_time"] < 2e6


def test_paused_work_is_not_in_the_cost_and_the_graph_is_doubted(simmer, cases):
    [result] = bench(simmer, cases, "pausing")
    assert result["cpu"] == pytest.approx(1, rel=0.05)
    assert any("PauseTiming" in warning for warning in result["warnings"])


def test_the_library_s_figures_are_kept_even_without_a_profile(simmer, cases):
    [result] = bench(simmer, cases, "counting", "--no-profile", min_time=0.05)
    figures = result["benchmark"]
    assert (figures["label"], figures["time_unit"], figures["threads"]) == ("a label", "us", 1)
    assert figures["iterations"] == result["settled_ops"]
    assert figures["cpu_time"] == pytest.approx(1000 * result["cpu"], rel=1e-3)
    assert figures["counters"] == {"answer": 42, "undefined": None, "boundless": None,
                                   "items_per_second": pytest.approx(4000, rel=0.1)}


def test_a_case_that_did_not_run_fails_and_the_rest_go_on(simmer, cases):
    results = bench(simmer, cases, "broken|aab", min_time=0.01, status=1)
    assert [result["ok"] for result in results] == [True, False, False, False]
    for result, cause in zip(results[1:], ["no input file", "signal 6", "before the case did"]):
        assert cause in result["err"] and result["cpu"] is None
    unknown = simmer.run("--bench-case", "BM_Gone", "--", cases, status=1)
    assert "did not run" in unknown["err"]


def test_two_builds_compare_case_by_case(simmer, cases):
    for side in ("old", "new"):
        (simmer.cwd / side).mkdir()
        shutil.copy(cases, simmer.cwd / side)
        bench(simmer, f"{side}/bench_cases", "aab", "--rounds", 3, "--reports", f"{side}/reports",
              min_time=0.05)
    answer = json.loads(simmer("compare", "--json", "old/reports", "new/reports").stdout)
    assert [workload["wl"] for workload in answer["workloads"]] == ["bench_cases:BM_Cap/aab"]
    both = simmer("bench", "--list", "--filter", "aab", "old/bench_cases", "new/bench_cases")
    assert both.stdout == "old/bench_cases:BM_Cap/aab\nnew/bench_cases:BM_Cap/aab\n"


def test_the_binary_s_own_output_is_no_case(simmer, cases):
    listed = simmer("bench", "--list", cases).stdout
    assert "framed/before" in listed and "banner" not in listed


def test_cases_are_listed_without_a_temporary_folder(simmer, cases):
    listed = simmer("bench", "--list", "--filter", "aab", cases, env={"TMPDIR": "/nonexistent"})
    assert listed.stdout == "bench_cases:BM_Cap/aab\n"


@pytest.mark.parametrize("arguments, cause, status", [
    (["--filter", "nothing", "CASES"], "no case matches", 1),
    (["--filter", "a(", "CASES"], "regex", 2),
    (["--min-time", "soon", "CASES"], "--min-time", 2),
    (["--settle", "1", "CASES"], "do not apply", 2),
    (["CASES", "--", "--benchmark_repetitions=2"], "--arg", 2),
    (["CASES", "./absent"], "absent", 1),
    (["true"], "Google Benchmark binary", 1),
    (["false"], "false exited with status 1", 1),
    ([], "binaries", 2),
])
def test_bad_input_stops_it_before_any_launch(simmer, cases, arguments, cause, status):
    done = simmer("bench", *[cases if a == "CASES" else a for a in arguments], status=status)
    assert cause in done.stderr and not (simmer.cwd / "reports").exists()
