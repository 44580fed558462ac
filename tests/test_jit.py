"""Names for generated code and the compile bill, on programs whose costs are known."""
import json
import platform
import subprocess
from pathlib import Path

import pytest
from harness import needs_root
from pytest import approx

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="generates x86-64 code")


def map_of(pid):
    return Path(f"/tmp/perf-{pid}.map")


@pytest.fixture
def generate(simmer, build):
    """Measures workloads/jit/generator.c, and removes the map that it writes."""
    program = build("jit/generator.c", "-fno-omit-frame-pointer")
    pids = []

    def run(*steps, options=(), wrapper=()):
        launch = simmer.run(*options, "--", *wrapper, program, *steps)
        pids.append(launch["pid"])
        return launch
    yield run
    for pid in pids:
        map_of(pid).unlink(missing_ok=True)


def percent(launch, name):
    return launch.folded("whole").sampled().percent("main", "run_code", name + "_[j]")


@pytest.mark.parametrize("source", ["hard/jit_map.c", "hard/jit_dump.c"])
def test_one_address_holds_two_functions_in_turn(anyone, build, source):
    launch = anyone.run("--", build(source, "-fno-omit-frame-pointer"), 1)
    pid = launch["pid"]
    own_file = map_of(pid) if "map" in source else anyone.cwd / f"jit-{pid}.dump"
    own_file.unlink()  # Fails if simmer removed a file that was not of its making.
    graph = launch.folded("whole")
    assert graph.percent("main", "run_jit", "jit_first_[j]") == approx(25, abs=5)
    assert graph.percent("main", "run_jit", "jit_second_[j]") == approx(75, abs=5)
    assert not launch.warned("JIT")


def test_an_address_that_changes_hands_often(generate):
    launch = generate(*["map=@ brief|", "run=0.01", "map=@ long|", "run=0.03"] * 25)
    assert percent(launch, "brief") == approx(25, abs=7)
    assert percent(launch, "long") == approx(75, abs=7)


def test_a_map_written_at_exit_names_the_run(generate):
    launch = generate("later=@ buffered|", "run=0.3")
    assert percent(launch, "buffered") > 90


def test_the_last_of_two_late_names_wins_with_a_warning(generate):
    launch = generate("later=@ first|@ second|", "run=0.6")
    assert percent(launch, "second") > 70
    assert launch.warned("several names")


def test_tiers_are_one_box_with_the_split_in_its_tooltip(generate):
    launch = generate("map=@ JS:~work a.js:1:1|", "run=0.1", "map=@ JS:*work a.js:1:1|", "run=0.3",
                      options=["--runtime", "node", "--settle", 1000])
    assert percent(launch, "work a.js:1:1") > 90
    assert launch["tiers"]["interpreted"] == approx(0.25, abs=0.07)
    assert launch["tiers"]["optimised"] == approx(0.75, abs=0.07)
    assert (launch["tiers_of"], launch["never_optimised"]) == ("whole", [])
    picture = (launch.folder / "whole.svg").read_text()
    assert "interpreted" in picture and "optimised" in picture


def test_unwind_records_root_code_with_no_frame_pointer(simmer, build):
    launch = simmer.run("--", build("jit/generator.c"), "dump=frameless", "run=0.3")
    assert percent(launch, "frameless") > 90


def test_a_forked_child_runs_its_parents_code(generate):
    assert percent(generate("map=@ inherited|", "fork", "run=0.3"), "inherited") > 90


@needs_root
@pytest.mark.parametrize("step", ["later=@ inside|", "dump=inside"])
def test_files_in_other_pid_and_mount_namespaces(generate, build, step):
    if subprocess.run(["unshare", "-mpf", "true"], check=False).returncode:
        pytest.skip("namespaces are forbidden here")
    script = 'exec 3<"$0" && mount -t tmpfs none /tmp && cd /tmp && exec /proc/self/fd/3 "$@"'
    launch = generate(step, "run=0.5", wrapper=["unshare", "-mpf", "sh", "-c", script])
    assert percent(launch, "inside") > 80


@pytest.mark.parametrize("steps, warning", [
    (["map=@ wrong|", "age", "exec"], "stale"),
    (["map=@ wrong"], "cut short"),
    (["map=x@ wrong|"], "garbled"),
    pytest.param(["map=", "give=12345", "exec", "map=@ wrong|"], "another user", marks=needs_root),
])
def test_a_bad_map_gives_a_warning_and_no_name(generate, steps, warning):
    launch = generate(*steps, "run=0.2")
    assert launch["ok"] and launch.warned(warning)
    assert "wrong" not in (launch.folder / "whole.folded").read_text()
    assert launch.folded("whole").sampled().percent("main", "run_code") > 90


def test_the_good_lines_of_a_garbled_map_count(generate):
    launch = generate("map=\x01\x02 junk|@ right|12 zz top|", "run=0.2")
    assert percent(launch, "right") > 90 and launch.warned("garbled")


def test_code_with_no_names_gets_a_warning(generate):
    assert generate("run=0.2").warned("switch for a perf map")


@pytest.fixture(scope="module")
def phases(build):
    return build("phases.c")


def test_the_compile_bill_of_a_thread_that_has_exited(anyone, phases):
    launch = anyone.run("--compile-threads", "^run-", "--op", "^op$", "--", phases, 4.5, 1.5)
    assert launch["kind"] == "jit"
    assert launch["compile_cpu_s"] == approx(launch.truth("compile_cpu_s"), abs=0.03)
    assert launch["tti"] == approx(1.5, abs=0.5)
    assert launch["cpu_to_idle"] == approx(launch.truth("warm_cpu_s"), abs=0.5)
    assert launch.folded("compile").percent("optimize") > 95
    assert launch.folded("compile").total / 1e6 == approx(launch["compile_cpu_s"], rel=0.15)
    assert (launch.folder / "compile.svg").exists()
    assert "Compiling took" in launch.stderr and "faster" in launch.stderr


def define(scratch, definition):
    path = scratch / "runtimes.json"
    path.write_text(json.dumps({"schema": 1, "runtimes": {"mine": definition}}))
    return path


@pytest.mark.parametrize("threads", [{}, {"threads": "^run-"}])
def test_compile_work_told_by_stack_is_counted_once(simmer, scratch, phases, threads):
    mine = define(scratch, {"recognise": {"program": "^phases$"},
                            "compile": {"frames": "^optimize$", **threads},
                            "gc": {"frames": "^parse$"}})
    launch = simmer.run("--runtimes", mine, "--", phases, 1.5, 1)
    assert (launch["kind"], launch["runtime"]) == ("jit", "mine")
    assert launch["compile_cpu_s"] == approx(launch.truth("compile_cpu_s"), rel=0.1, abs=0.02)
    settled_cpu_s = launch.truth("cpu_s") - launch.truth("warm_cpu_s")
    assert launch["gc_cpu_s"] == approx(settled_cpu_s / 2, rel=0.15, abs=0.02)


def test_live_settling_waits_for_compile_work_told_by_stack(simmer, scratch, phases):
    mine = define(scratch, {"compile": {"frames": "^optimize$"}})
    launch = simmer.run("--runtimes", mine, "--runtime", "mine", "--op", "^op$", "--settle", 0,
                        "--idle-span", 0.5, "--window", 0.2, "--windows", 2, "--", phases, 30, 2)
    assert launch["stopped"] and launch["settled"]
    assert launch["settled_from"] > 1.4


def test_a_bill_that_needs_stacks_is_null_without_them(simmer, scratch, phases):
    mine = define(scratch, {"compile": {"frames": "^optimize$"}})
    launch = simmer.run("--runtimes", mine, "--runtime", "mine", "--no-profile", "--", phases,
                        0.2, 0.1)
    assert launch["compile_cpu_s"] is None and launch["tti"] is None
    assert launch.warned("Compile work was not measured")


def test_a_bill_that_needs_stacks_is_null_without_symbols(simmer, scratch, build):
    mine = define(scratch, {"compile": {"frames": "^optimize$"}, "gc": {"frames": "^parse$"}})
    launch = simmer.run("--runtimes", mine, "--runtime", "mine", "--", build("phases.c", "-s"),
                        0.4, 0.2)
    assert launch["compile_cpu_s"] is None and launch["gc_cpu_s"] is None
    assert launch.warned("its code has no symbols")
