"""Seeded inputs for the benchmarks of `simmer flame` and `simmer latency`."""
import itertools
import random
from pathlib import Path

WORDS = ("alloc buffer cache call check compile decode dispatch encode eval flush frame hash index "
         "insert lock lookup merge node parse poll query read request resolve scan send sort table "
         "token update value visit write").split()
FUNCTIONS = 8000
THREADS = 8


def function_name(rng: random.Random) -> str:
    """A name as C, C++, Java or the kernel would spell it."""
    first, second, third, fourth = rng.sample(WORDS, 4)
    return rng.choice([
        f"{first}_{second}_{third}",
        f"{first}::{second.title()}<{third.title()}>::{fourth}",
        f"com/example/{first}/{second.title()}{third.title()}.{fourth}_[j]",
        f"__{first}_{second}_[k]",
    ])


def make_folded(path: Path, megabytes: int) -> None:
    """Distinct stacks in sorted order, as a collapser writes them: random walks through a call
    graph in which each function has one usual callee and a few rare ones."""
    rng = random.Random(1)
    names = [function_name(rng) for _ in range(FUNCTIONS)]
    callees = [rng.sample(range(FUNCTIONS), 4) for _ in names]
    odds = list(itertools.accumulate([85, 10, 4, 1]))
    counts: dict[str, int] = {}
    size = 0
    while size < megabytes * 1_000_000:
        function = rng.randrange(THREADS)
        frames = [f"worker-{function}", "start_thread"]
        for choice in rng.choices(range(4), cum_weights=odds, k=rng.randint(5, 45)):
            function = callees[function][choice]
            frames.append(names[function])
        stack = ";".join(frames)
        size += 0 if stack in counts else len(stack) + 3
        counts[stack] = counts.get(stack, 0) + 1
    with path.open("w") as file:
        file.writelines(f"{stack} {counts[stack]}\n" for stack in sorted(counts))


def call_shape(rng: random.Random, depth: int = 0) -> list[tuple[str, str]]:
    """The types and tags of the events in one scope."""
    tag = "GRPC_PTAG_" + "_".join(rng.sample(WORDS, 2))
    events = [("{", tag)]
    for _ in range(rng.randint(0, 4 - depth)):
        events += call_shape(rng, depth + 1) if rng.random() < 0.7 else [(".", rng.choice(WORDS))]
    return events + [("}", tag)]


def make_trace(path: Path, lines: int) -> None:
    """At least `lines` events as gRPC writes them: threads that repeat a few dozen kinds of call,
    some far more often than others."""
    rng = random.Random(2)
    shapes = [call_shape(rng) for _ in range(40)]
    odds = [1 / rank ** 2 for rank in range(1, len(shapes) + 1)]
    clocks = [1.0] * THREADS
    with path.open("w") as file:
        while lines > 0:
            thread = rng.randrange(THREADS)
            for kind, tag in rng.choices(shapes, odds)[0]:
                clocks[thread] += rng.lognormvariate(-12, 0.8)
                file.write(f'{{"t": {clocks[thread]:.9f}, "thd": "{thread}", "type": "{kind}", '
                           f'"tag": "{tag}", "file": "src/core/lib/surface/call.cc", '
                           f'"line": {len(tag) * 37}, "imp": 0}}\n')
                lines -= 1
