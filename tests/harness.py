"""Runs simmer as a user would, and reads what it leaves behind."""
import contextlib
import fcntl
import json
import os
import pty
import re
import struct
import subprocess
import termios
import time
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
WORKLOADS = ROOT / "tests" / "workloads"
NOBODY = 65534
MARKERS = ("[kernel]", "[unsampled]")

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


class Folded:
    """Folded stacks: a weight for each tuple of frames, the thread's name first."""

    def __init__(self, text):
        self.stacks = Counter()
        for line in text.split("\n"):
            if line:
                stack, weight = line.rsplit(" ", 1)
                self.stacks[tuple(stack.split(";"))] += float(weight)
        self.total = sum(self.stacks.values())

    def weight(self, wanted):
        return sum(weight for stack, weight in self.stacks.items() if wanted(stack))

    def percent(self, *frames):
        """The share of the graph whose stacks hold these frames, in this order."""
        def holds(stack):
            rest = iter(stack[1:])
            return all(frame in rest for frame in frames)
        return 100 * self.weight(holds) / self.total

    def sampled(self):
        """The graph without [kernel] and [unsampled]."""
        graph = Folded("")
        graph.stacks = Counter({s: w for s, w in self.stacks.items() if s[-1] not in MARKERS})
        graph.total = sum(graph.stacks.values())
        return graph


class Launch:
    """A finished `simmer run`. launch["cpu"] is a key of its line."""

    def __init__(self, done, reports):
        assert done.stdout.count("\n") == 1, done.stdout + done.stderr
        self.status, self.stderr = done.returncode, done.stderr
        self.line = json.loads(done.stdout)
        self.reports = reports
        self.folder = reports / self.line["dir"]

    def __getitem__(self, key):
        return self.line[key]

    @property
    def result(self):
        return json.loads((self.folder / "result.json").read_text())

    @property
    def log(self):
        return (self.folder / "log.txt").read_text(errors="replace")

    def folded(self, name):
        return Folded((self.folder / f"{name}.folded").read_text())

    def truths(self, key):
        """Every value that the workload printed as key=NUMBER."""
        return [float(value) for value in re.findall(rf"\b{key}=([-\d.]+)", self.log)]

    def truth(self, key):
        return self.truths(key)[-1]

    def thread(self, name):
        return next(thread for thread in self.line["threads"] if thread["name"] == name)

    def warned(self, text):
        return any(text in warning for warning in self.line["warnings"])


class Simmer:
    """The program under test, run in a scratch folder, as this user or an ordinary one."""

    def __init__(self, path, cwd, ordinary=False):
        self.path, self.cwd, self.ordinary = path, cwd, ordinary or os.geteuid() != 0

    def popen_options(self, env=None, **options):
        options = {"cwd": self.cwd, "text": True, "errors": "replace", **options}
        if not options["text"]:
            del options["errors"]
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        options.setdefault("stdout", subprocess.PIPE)
        options.setdefault("stderr", subprocess.PIPE)
        options["env"] = {**os.environ, "HOME": str(self.cwd), "PATH": "/usr/bin:/bin:/usr/sbin",
                          "SIMMER_CACHE": f"{Path(self.path).parent}/cache-{int(self.ordinary)}",
                          **(env or {})}
        if self.ordinary and os.geteuid() == 0:
            options.update(user=NOBODY, group=NOBODY, extra_groups=[])
        return options

    def start(self, *arguments, **options):
        return subprocess.Popen([self.path, *map(str, arguments)], **self.popen_options(**options))

    def __call__(self, *arguments, status=0, timeout=120, **options):
        """Runs any command to its end. status=None accepts any exit status."""
        done = subprocess.run([self.path, *map(str, arguments)], timeout=timeout, check=False,
                              **self.popen_options(**options))
        assert status is None or done.returncode == status, (done.returncode, done.stderr)
        return done

    def wait(self, process, status=None, timeout=120):
        """Waits for any command that start() began, and gives what calling it would have."""
        stdout, stderr = process.communicate(timeout=timeout)
        assert status is None or process.returncode == status, (process.returncode, stderr)
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def finish(self, process, status=None, timeout=120):
        """Waits for a `simmer run` that start() began."""
        return Launch(self.wait(process, status, timeout), self.cwd / "reports")

    def in_terminal(self, *arguments, status=0, columns=100, env=None,
                    streams=("stdout", "stderr")):
        """Runs any command with those streams on a terminal, and gives all that was sent to it."""
        controller, terminal = pty.openpty()
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 40, columns, 0, 0))
        process = self.start(*arguments, env={"TERM": "xterm", "NO_COLOR": "", **(env or {})},
                             **dict.fromkeys(streams, terminal))
        os.close(terminal)
        sent = b""
        with contextlib.suppress(OSError):  # how a terminal says that its last writer has gone
            while True:
                sent += os.read(controller, 4096)
        os.close(controller)
        self.wait(process, status)
        return sent.decode()

    def launches(self, done):
        """A Launch for each line that a suite or a bench printed."""
        return [Launch(subprocess.CompletedProcess(done.args, done.returncode, line, done.stderr),
                       self.cwd / "reports") for line in done.stdout.splitlines(keepends=True)]

    def run(self, *arguments, **options):
        before = stolen_s()
        launch = Launch(self("run", *arguments, **options), self.cwd / "reports")
        launch.stolen_s = stolen_s() - before
        return launch


def on_screen(sent):
    """The lines that stay on a terminal: without colours, and without what was drawn over."""
    return [re.sub(r"\033\[[\d;]*[mK]", "", line.rsplit("\r", 1)[-1])
            for line in sent.split("\r\n")[:-1]]


def read_ms(text):
    """The first time in `text`, such as "1,234.5 µs", in milliseconds."""
    number, unit = re.search(r"([\d,.]+) (ns|µs|ms|s)\b", text).groups()
    return float(number.replace(",", "")) * {"ns": 1e-6, "µs": 1e-3, "ms": 1, "s": 1e3}[unit]


def stolen_s():
    """The time that a hypervisor has taken from this machine, which perf's clocks count as CPU."""
    with open("/proc/stat") as stat:
        return int(stat.readline().split()[8]) / os.sysconf("SC_CLK_TCK")


def works(program):
    """Being on the PATH is not enough: Ubuntu's perf and chromedriver may be stubs that fail."""
    try:
        return subprocess.run([program, "--version"], capture_output=True).returncode == 0
    except OSError:
        return False


def unavailable(what):
    """Skips a test that needs what some machines cannot have. In CI no test may be lost so."""
    if os.environ.get("CI") == "true":
        pytest.fail(f"needs {what}, which CI must have", pytrace=False)
    pytest.skip(f"needs {what}")


def wait_until(condition, timeout=60):
    """Returns what `condition` gives, once that is true."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return value


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rsplit(b")", 1)[1].split()[0] != b"Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def sees_kernel(simmer):
    """Whether this user may sample and count the kernel."""
    paranoid = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
    return not simmer.ordinary or paranoid < 2
