"""The programs that are profiled, built once."""
import subprocess
import sys
from pathlib import Path
from typing import Callable, Union

Command = list[Union[str, Path]]

WORK = Path(__file__).resolve().parent / "work"
ROOT = WORK.parents[2]
BUILT = ROOT / "build" / "bench"


def build(source: Path, *flags: str) -> Path:
    program = BUILT / source.stem
    if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
        BUILT.mkdir(parents=True, exist_ok=True)
        compiler = "g++" if source.suffix == ".cc" else "gcc"
        subprocess.run([compiler, "-O2", "-g", "-pthread", *flags, source, "-o", program],
                       check=True)
    return program


def cpython(seconds: float) -> Command:
    return [sys.executable, WORK / "interpreter.py", "seconds", str(seconds)]


def cpp_build(seconds: float) -> Command:
    """A compiler driver, a compiler and an assembler for each of many small files."""
    source = "#include <utility>\nint f(int a, int b) { std::swap(a, b); return a - b; }"
    compile_one = 'echo "$0" | g++ -O2 -xc++ -c - -o /dev/null'
    script = f"for i in $(seq {int(seconds * 20)}); do {compile_one}; done"
    return ["sh", "-c", script, source]


def large_binary(seconds: float) -> Command:
    return [build(WORK / "templates.cc", "-std=c++17", "-DKINDS=60"), str(seconds)]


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
