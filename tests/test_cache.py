"""What simmer keeps between launches changes no name or line, whatever befalls it."""
import os
import re
import shutil
import stat
import subprocess
import time

import pytest
from harness import NOBODY

SOURCE = """
#include <time.h>
static inline __attribute__((always_inline)) void NAME(void)
{
    for (volatile int i = 0; i < 100000; i++)
        continue;
}
int main(void)
{
    while (clock() < CLOCKS_PER_SEC / 10)
        NAME();
}
"""


@pytest.fixture
def matching(build):
    program = build("lines/matching.cc", "-O1", "-gz")
    wait_until_settled(program)
    return program


def wait_until_settled(path):
    """Nothing is kept of a file that has only just changed."""
    time.sleep(max(0, path.stat().st_ctime + 0.15 - time.time()))


def entries(folder):
    return sorted(folder.rglob("*.simmer"))


def start(simmer, program, cache):
    return simmer.start("run", "-F", 9973, program, 0.2, env={"SIMMER_CACHE": str(cache)})


def read_places(launch):
    """The functions and lines at each sampled address of the program, as pprof lists them."""
    raw = subprocess.check_output(["go", "tool", "pprof", "-raw", "profile.pb.gz"],
                                  cwd=launch.folder, text=True)
    places = re.findall(r"^ +\d+: (0x[0-9a-f]{1,8}) M=\d+ (.*(?:\n {13}.*)*)", raw, re.M)
    # The name of code that several functions share depends on its caller.
    return {address: text for address, text in places if " [or " not in text}


def assert_same_places(launch, expected):
    places = read_places(launch)
    common = places.keys() & expected.keys()
    assert sum("\n" in places[address] for address in common) > 30
    assert {address: places[address] for address in common} == {
        address: expected[address] for address in common}


def test_names_and_lines_are_the_same_with_any_state_of_the_cache(simmer, matching, scratch):
    cache = scratch / "cache"
    expected = read_places(simmer.finish(start(simmer, matching, "off"), 0))
    assert not entries(scratch)
    assert_same_places(simmer.finish(start(simmer, matching, cache), 0), expected)
    assert 0 < sum(path.stat().st_size for path in entries(cache)) < 100, "only marks so far"
    at_once = [start(simmer, matching, cache) for _ in range(3)]
    for process in at_once:
        assert_same_places(simmer.finish(process, 0), expected)
    assert len(entries(cache)) >= 5
    assert_same_places(simmer.finish(start(simmer, matching, cache), 0), expected)

    contents = [path.read_bytes() for path in entries(cache)]
    damages = [lambda data, _: data[:len(data) // 2] + bytes(64) + data[len(data) // 2 + 64:],
               lambda data, _: data[:len(data) * 2 // 3],
               lambda _, index: contents[index - 1]]
    for damage in damages:
        for index, path in enumerate(entries(cache)):
            path.write_bytes(damage(path.read_bytes(), index % len(contents)))
        assert_same_places(simmer.finish(start(simmer, matching, cache), 0), expected)


@pytest.mark.parametrize("build_id", ["none", "0x1234567890abcdef"])
def test_a_rebuilt_program_never_gets_its_old_names(simmer, scratch, build_id):
    """It keeps its path, inode, size, modification time and build id, and all its addresses."""
    program, cache = scratch / "app", scratch / "cache"
    for name, other in (("first_name", "other_name"), ("other_name", "first_name")):
        subprocess.run(["gcc", "-O1", "-g", "-xc", "-", f"-Wl,--build-id={build_id}", "-o", "new"],
                       input=SOURCE.replace("NAME", name), text=True, cwd=scratch, check=True)
        assert not program.exists() or program.stat().st_size == (scratch / "new").stat().st_size
        shutil.copy(scratch / "new", program)
        os.utime(program, (1e9, 1e9))
        wait_until_settled(program)
        for _ in ("marks", "fills", "reads"):
            launch = simmer.run("./app", env={"SIMMER_CACHE": str(cache)})
            graph = (launch.folder / "whole.folded").read_text()
            assert f"main;{name}_[i]" in graph and other not in graph
        assert any(name.encode() in path.read_bytes() for path in entries(cache))


def test_it_is_private_and_in_the_users_cache_folder(ordinary, matching, scratch):
    if os.geteuid() == 0:
        os.chown(scratch, NOBODY, NOBODY)
    ordinary.run(matching, 0.05, env={"SIMMER_CACHE": "", "XDG_CACHE_HOME": ""}, umask=0)
    folder = scratch / ".cache" / "simmer" / "names"
    assert entries(folder)
    for path in [folder.parent, folder, *entries(folder)]:
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0


def test_a_folder_that_others_can_write_is_not_used(simmer, matching, scratch):
    assert simmer.run(matching, 0.05, env={"SIMMER_CACHE": str(scratch)}).line["ok"]
    assert not entries(scratch)


def test_root_makes_no_folder_in_another_users_home(simmer, matching, scratch):
    if os.geteuid() != 0:
        pytest.skip("needs root")
    os.chown(scratch, NOBODY, NOBODY)
    simmer.run(matching, 0.05, env={"SIMMER_CACHE": "", "XDG_CACHE_HOME": ""})
    assert not (scratch / ".cache").exists()
