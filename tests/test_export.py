"""simmer export."""
import csv
import io
import json

import pytest
from stored_results import failure, result, rounds, store


@pytest.fixture
def export(simmer, scratch):
    store(scratch / "reports", [
        *rounds("parse", "base", [2, 3, 7], rss_peak=2, commit="abc"),
        result("tiny", 1.5e-6, unit="iter", cpu_ci=[1e-6, 2e-6], t_launch="2030-01-02T04:00:00",
               counters={"page-faults": 12, "cycles": None}),
        result("short", None), failure("dead")])
    return lambda *options: simmer("export", "--format", *options, "reports")


def test_csv_has_a_row_for_each_launch_and_a_column_for_each_figure(export):
    rows = list(csv.DictReader(io.StringIO(export("csv").stdout)))
    assert [row["cpu"] for row in rows] == ["2", "3", "7", "1.5e-06", "", ""]
    assert [rows[0][key] for key in ("wl", "variant", "ok", "commit")] == [
        "parse", "base", "true", "abc"]
    assert [rows[3][key] for key in ("cpu_ci.high", "counters.page-faults")] == ["2e-06", "12"]
    assert rows[5]["err"] == "exit status 3\nthe log's tail"


def test_csv_text_stays_text(simmer, scratch):
    store(scratch / "r", [result(name, exit=-9) for name in ('a,"b"\nc', "=1+1", "@x", "-2", "-")])
    rows = list(csv.DictReader(io.StringIO(simmer("export", "--format", "csv", "r").stdout)))
    assert [row["wl"] for row in rows] == ['a,"b"\nc', "'=1+1", "'@x", "'-2", "-"]
    assert rows[0]["exit"] == "-9"


def test_github_leaves_out_what_has_no_cost(export):
    done = export("github")
    entries = json.loads(done.stdout)
    assert [[entry[key] for key in ("name", "unit", "value", "range")] for entry in entries] == [
        ["parse/base", "ms/op", 3, "± 2.500"], ["tiny", "ms/iter", 1.5e-6, "± 0.0000005000"]]
    assert "settled cost: 2" in done.stderr


def test_short_commands_of_a_suite_and_bare_lines_have_a_cost(simmer, scratch):
    short = result("short", None, unit="s", stopped=False, cpu_s=0.25, suite="monday")
    store(scratch / "r", [short, {"wl": "bare", "cpu": 4}])
    entries = json.loads(simmer("export", "--format", "github", "r").stdout)
    assert [(entry["unit"], entry["value"]) for entry in entries] == [
        ("ms/launch", 250), ("ms/op", 4)]


def test_bencher_is_in_nanoseconds(export):
    assert json.loads(export("bencher").stdout) == {
        "parse/base": {"latency": {"value": 3e6, "lower_value": 2e6, "upper_value": 7e6}},
        "tiny": {"latency": {"value": 1.5, "lower_value": 1, "upper_value": 2}}}


def test_names_stay_distinct_and_within_benchers_limit(simmer, scratch):
    long = "é" * 600
    store(scratch / "r", [result(long + "1"), result(long + "2"), result("a/b"),
                          result("a", variant="b"), result("c"), result("c", unit="s")])
    names = json.loads(simmer("export", "--format", "bencher", "r").stdout)
    assert len(names) == 6 and max(len(name.encode()) for name in names) <= 1024


def test_lnt_has_a_sample_in_seconds_for_each_launch(export):
    assert json.loads(export("lnt").stdout) == {
        "format_version": "2", "machine": {"name": "box", "hardware": "x86_64"},
        "run": {"start_time": "2030-01-02T03:04:05", "end_time": "2030-01-02T04:00:04",
                "llvm_project_revision": "abc"},
        "tests": [{"name": "dead", "execution_status": 1},
                  {"name": "parse/base", "execution_time": [.002, .003, .007],
                   "mem_bytes": [2**21] * 3},
                  {"name": "tiny", "execution_time": [1.5e-9]}]}
    named = json.loads(export("lnt", "--machine", "m", "--revision", "7").stdout)
    assert (named["machine"]["name"], named["run"]["llvm_project_revision"]) == ("m", "7")


def test_lnt_orders_by_time_without_a_revision(simmer, scratch):
    store(scratch / "r", [result("a"), result("b", host="other")])
    done = simmer("export", "--format", "lnt", "r/scoreboard.jsonl")
    assert json.loads(done.stdout)["run"]["llvm_project_revision"] == "20300102030405"
    assert "--revision" in done.stderr and "--machine" in done.stderr


def test_wrong_usage_and_input(simmer, scratch):
    store(scratch / "empty", [])
    misspelt = simmer("export", "--format", "gitub", "empty", status=2)
    assert "did you mean 'github'" in misspelt.stderr
    assert "csv, lnt" in simmer("export", "empty", status=2).stderr
    assert "holds no results" in simmer("export", "--format", "csv", "empty", status=1).stderr
    assert "No such file" in simmer("export", "--format", "csv", "absent", status=1).stderr
