"""Packs everything that a guest runs into the archive that its kernel unpacks at boot."""
import re
import shutil
import subprocess
from pathlib import Path

REAL_PROGRAMS = ("gzip", "python3", "sqlite3", "xz")


def find(root, name, folders):
    for folder in folders:
        if (root / folder / name).exists():
            return root / folder / name
    raise FileNotFoundError(f"{name} is not in {root}: see scripts/setup")


class Tree:
    """The guest's files. Programs and their libraries come from `root`: a sysroot, or /."""

    def __init__(self, folder, root, machine):
        self.folder, self.root = folder, root
        self.libraries = f"lib/{machine}-linux-gnu"

    def copy(self, source, target):
        (self.folder / target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, self.folder / target)

    def add_program(self, source, target):
        """Copies a file and, if it is a dynamic ELF file, all that it needs to start."""
        if (self.folder / target).exists():
            return
        self.copy(source, target)
        headers = subprocess.run(["readelf", "-ldW", source], capture_output=True, text=True,
                                 env={"LC_ALL": "C", "PATH": "/usr/bin"}, check=False).stdout
        for loader in re.findall(r"program interpreter: /(.*)\]", headers):
            self.copy(self.library(Path(loader).name), loader)
        for name in re.findall(r"Shared library: \[(.*)\]", headers):
            self.add_program(self.library(name), f"{self.libraries}/{name}")

    def library(self, name):
        return find(self.root, name, (self.libraries, f"usr/{self.libraries}"))

    def add_debian_programs(self):
        self.add_program(find(self.root, "busybox", ("bin", "usr/bin")), "bin/busybox")
        (self.folder / "bin/sh").symlink_to("busybox")
        for name in REAL_PROGRAMS:
            self.add_program(find(self.root, name, ("bin", "usr/bin")), f"usr/bin/{name}")
        # simmer loads this one only when an event needs it.
        self.add_program(self.library("libpfm.so.4"), f"{self.libraries}/libpfm.so.4")
        # Enough of the standard library for `python3 -S` to start.
        library = Path("usr/lib") / (self.root / "usr/bin/python3").resolve().name
        for name in ("os", "encodings/__init__", "encodings/aliases", "encodings/utf_8"):
            self.copy(self.root / library / f"{name}.py", library / f"{name}.py")
        (self.folder / library / "lib-dynload").mkdir()


def pack(archive, root, machine, programs):
    """Writes `archive`, with `programs` in /opt/bin."""
    tree = Tree(archive.with_suffix(".tree"), root, machine)
    tree.copy(Path(__file__).with_name("init"), "init")
    for mount_point in ("dev", "proc", "sys", "tmp"):
        (tree.folder / mount_point).mkdir()
    tree.add_debian_programs()
    for program in programs:
        tree.add_program(program, f"opt/bin/{program.name}")
    with archive.open("wb") as output:
        subprocess.run("chmod -R a+rX . && find . | cpio --quiet -o -H newc -R 0:0", shell=True,
                       cwd=tree.folder, stdout=output, check=True)
    shutil.rmtree(tree.folder)
