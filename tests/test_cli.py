"""Help, mistakes, and the commands that ask about the machine."""
import re
import subprocess

import pytest
from harness import ROOT, sees_kernel

COMMANDS = ("run show replay versus suite bench compare report export flame latency settle events "
            "doctor").split()


def test_help_lists_every_command(simmer):
    assert re.findall(r"^  (\w+)  ", simmer("--help").stdout, re.M) == COMMANDS
    assert re.fullmatch(r"simmer \d+\.\d+\.\d+\n", simmer("--version").stdout)
    assert "Usage" in simmer(status=2).stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_an_example_and_documented_options(simmer, command):
    text = simmer(command, "--help").stdout
    assert f"simmer {command}" in text.split("Example:")[1]
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    options = re.findall(r"^  (?:-., )?(--[a-z-]+)", text, re.M)
    assert [option for option in options if not re.search(rf"{option}\b", manual)] == []


@pytest.mark.parametrize("command, refused", [
    ("suite", {"--label"}), ("versus", {"--pid", "--wl"}),
    ("bench", {"--label", "--op", "--settle", "--windows", "--pid", "--driver", "--wl"})])
def test_help_offers_no_option_that_the_command_refuses(simmer, command, refused):
    def listed(name):
        return set(re.findall(r"^  (?:-., )?(--[a-z-]+)", simmer(name, "--help").stdout, re.M))
    assert listed("run") - listed(command) == refused


def test_help_groups_the_options_of_a_launch(simmer):
    groups = simmer("run", "--help").stdout.split("\n\n")[2:-1]
    assert [re.search(r":\n  (?:-., )?(\S+)", group)[1] for group in groups] == [
        "--json", "--label", "--op", "--cap", "--load", "--kind", "--event", "--wl", "--host"]
    assert simmer("flame", "--help").stdout.count(":\n") == 2


def test_the_manuals_links_lead_somewhere():
    def anchors(page):
        prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
                for title in re.findall(r"^#+ (.*)", prose, re.M)}
    links = [(page.parent / file if file else page, anchor)
             for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
             for file, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text())]
    assert links
    assert [(file, anchor) for file, anchor in links
            if not file.exists() or anchor and anchor not in anchors(file)] == []


def test_a_misspelling_suggests_the_nearest(simmer):
    assert "did you mean 'compare'" in simmer("comapre", status=2).stderr
    assert "did you mean '--threshold'" in simmer("compare", "--treshold=3", status=2).stderr
    assert "simmer run --" in simmer("./my-program", status=2).stderr


def test_every_listed_event_counts(anyone):
    names = [line.split()[0] for line in anyone("events").stdout.splitlines()]
    assert {"cpu-clock", "task-clock", "page-faults"} <= set(names)
    assert ("context-switches" in names) == sees_kernel(anyone)
    software = [name for name in names if re.search("clock|faults|switches|migrations", name)]
    counts = anyone.run("--count", ",".join(software[:16]), "true")["launch_counters"]
    assert None not in counts.values()


@pytest.mark.skipif(subprocess.getoutput("uname -m") != "x86_64", reason="an x86 PMU")
def test_hardware_events_are_encoded(simmer):
    skylake = {"LIBPFM_FORCE_PMU": "skl"}
    text = simmer("events", "MEM_LOAD_RETIRED:L3_MISS", "INST_RETIRED:ANY_P:u", env=skylake).stdout
    assert re.findall(r"type=(\d+) config=(\w+)", text) == [("4", "0x20d1"), ("4", "0xc0")]
    assert "MEM_LOAD_RETIRED:L3_MISS" in simmer("events", "--all", env=skylake).stdout
    assert "did you mean 'MEM_LOAD_RETIRED:L3_MISS'" in simmer(
        "events", "MEM_LOAD_RETIRED:L3_MIS", env=skylake, status=2).stderr
    launch = simmer.run("--count", "MEM_LOAD_RETIRED:L3_MISS", "true", env=skylake)
    assert launch["profile"] and list(launch["launch_counters"]) == ["MEM_LOAD_RETIRED:L3_MISS"]


def read_findings(text):
    return {topic: (level, rest) for level, topic, rest
            in re.findall(r"^(\w+) +([^:]+): (.*)$", text, re.M)}


def test_doctor_tries_the_machine_and_a_program(anyone, build):
    findings = read_findings(anyone("doctor", build("phases.c")).stdout)
    assert findings["perf events"][0] == findings["debug info"][0] == "ok"
    assert {"hardware counters", "ring size", "CPU governor"} < set(findings)
    expected = "taken" if sees_kernel(anyone) else "perf_event_paranoid=1"
    assert expected in findings["kernel samples"][1]
    stripped = read_findings(anyone("doctor", build("phases.c", "-s")).stdout)
    assert stripped["symbols"][0] == "limited" and "--symbols" in stripped["symbols"][1]
    assert "dbgsym" not in stripped["symbols"][1] + stripped["debug info"][1], "no package owns it"
    assert "missing" in anyone("doctor", "./missing", status=1).stderr


def test_doctor_in_a_container(simmer, build):
    done = subprocess.run([build("without_perf.c"), simmer.path, "doctor"],
                          **simmer.popen_options())
    level, text = read_findings(done.stdout)["perf events"]
    assert level == "BLOCKED" and "--cap-add PERFMON" in text
