"""Ordinary work for CPython: `interpreter.py seconds S`, or `turns FOLDER` for slowdown.py."""
import ast
import difflib
import json
import os
import re
import sys
import time
from pathlib import Path

SOURCE = Path(difflib.__file__).read_text(encoding="utf-8")


def work(source: str) -> None:
    tree = ast.parse(source)
    names = [node.id for node in ast.walk(tree) if isinstance(node, ast.Name)]
    words = re.findall(r"\w+", ast.unparse(tree))
    json.loads(json.dumps({word: [len(word), word.upper()] for word in words}, indent=1))
    difflib.SequenceMatcher(None, sorted(names, key=len), names).ratio()


def take_turns(folder: Path) -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    part = SOURCE[:SOURCE.index("def get_close_matches")]
    with open(folder / "go", "rb", buffering=0) as go, open(folder / "times", "w") as times:
        while go.read(1):
            start = time.perf_counter()
            work(part)
            print(time.perf_counter() - start, file=times, flush=True)


if sys.argv[1] == "turns":
    take_turns(Path(sys.argv[2]))
else:
    while time.process_time() < float(sys.argv[2]):
        work(SOURCE)
