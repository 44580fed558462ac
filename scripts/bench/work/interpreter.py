"""Ordinary work for CPython: `interpreter.py seconds S`, or a fixed amount with `rounds N`."""
import ast
import difflib
import json
import re
import sys
import time
from pathlib import Path

SOURCE = Path(difflib.__file__).read_text(encoding="utf-8")


def work() -> None:
    tree = ast.parse(SOURCE)
    names = [node.id for node in ast.walk(tree) if isinstance(node, ast.Name)]
    words = re.findall(r"\w+", ast.unparse(tree))
    json.loads(json.dumps({word: [len(word), word.upper()] for word in words}, indent=1))
    difflib.SequenceMatcher(None, sorted(names, key=len), names).ratio()


if sys.argv[1] == "rounds":
    for _ in range(int(sys.argv[2])):
        work()
else:
    while time.process_time() < float(sys.argv[2]):
        work()
