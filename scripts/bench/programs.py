"""The programs that are profiled, built once."""
import subprocess
import sys
from pathlib import Path
from typing import Callable, Union

Command = list[Union[str, Path]]

WORK = Path(__file__).resolve().parent / "work"
ROOT = WORK.parents[2]
BUILT = ROOT / "build" / "bench"
FIRST_RELEASE = "2201d75"


def is_stale(made: Path, *sources: Path) -> bool:
    BUILT.mkdir(parents=True, exist_ok=True)
    return not made.exists() or any(made.stat().st_mtime < s.stat().st_mtime for s in sources)


def build(source: Path) -> Path:
    program = BUILT / source.stem
    if is_stale(program, source):
        subprocess.run(["gcc", "-O2", "-g", "-pthread", source, "-o", program], check=True)
    return program


def first_release() -> Path:
    """simmer as it was first released, built from the repository's history."""
    folder = BUILT / FIRST_RELEASE
    if is_stale(folder / "build" / "simmer"):
        folder.mkdir(exist_ok=True)
        archive = subprocess.check_output(["git", "-C", ROOT, "archive", FIRST_RELEASE])
        subprocess.run(["tar", "x", "-C", folder], input=archive, check=True)
        subprocess.run(["make", "-s", "-j2", "-C", folder, "BUILD=build"], check=True)
    return folder / "build" / "simmer"


def cpython(seconds: float) -> Command:
    return [sys.executable, WORK / "interpreter.py", "seconds", str(seconds)]


def cpp_build(seconds: float) -> Command:
    """A compiler driver, a compiler and an assembler for each of many small files."""
    source = "#include <utility>\nint f(int a, int b) { std::swap(a, b); return a - b; }"
    compile_one = 'echo "$0" | g++ -O2 -xc++ -c - -o /dev/null'
    script = f"for i in $(seq {int(seconds * 20)}); do {compile_one}; done"
    return ["sh", "-c", script, source]


def large_binary(seconds: float) -> Command:
    """With all its symbols made local, one object file can be linked many times over."""
    source, main = WORK / "templates.cc", WORK / "many_templates.c"
    part, program = BUILT / "templates.o", BUILT / "templates"
    steps: list[Command] = [
        ["g++", "-O2", "-g", "-std=c++17", "-fno-gnu-unique", "-r", "-nostdlib",
         "-Wl,--force-group-allocation", source, "-o", part],
        ["objcopy", "--keep-global-symbol=none", part],
        ["gcc", "-O2", "-g", main, *[part] * 10, "-lstdc++", "-lm", "-o", program]]
    if is_stale(program, source, main):
        for step in steps:
            subprocess.run(step, check=True)
    return [program, str(seconds)]


def node(seconds: float) -> Command:
    return ["node", WORK / "orders.js", str(seconds)]


def threads(seconds: float, count: int = 64) -> Command:
    trees = build(ROOT / "tests" / "workloads" / "trees.c")
    return [trees, "crowd", str(count), str(seconds / count)]


def stacks(seconds: float, count: int) -> Command:
    return [build(WORK / "branches.c"), str(seconds), str(count)]


PROGRAMS: dict[str, Callable[[float], Command]] = {
    "cpython": cpython, "build": cpp_build, "debuginfo": large_binary, "node": node,
    "threads": threads,
}
