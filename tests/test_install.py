"""The installed program and the package stand without the checkout."""
import re
import shutil
import subprocess

import pytest
from harness import ROOT, Simmer


def shell(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def shipped(programs):
    """Builds a clone with clang, installs and packages it, and deletes it."""
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    folder = programs / "shipped"
    clone = folder / "clone"
    shell("git", "clone", "-q", ROOT, clone)
    make = ("env", "-u", "MAKEFLAGS", "make", "-sj2", "-C", clone, "CC=clang",
            "CFLAGS=-O0 -Werror")
    shell(*make, "install", f"PREFIX={folder}/prefix")
    shell(*make, "install", "PREFIX=/opt/x", f"DESTDIR={folder}/staged")
    assert (folder / "staged/opt/x/bin/simmer").exists()
    shell(*make, "uninstall", "PREFIX=/opt/x", f"DESTDIR={folder}/staged")
    shell(*make, "deb")
    shutil.move(next((clone / "build").glob("simmer_*.deb")), folder / "simmer.deb")
    shutil.rmtree(clone)
    return folder


def assert_profiles(program, scratch, build):
    launch = Simmer(program, scratch, ordinary=True).run("--", build("phases.c"), 0.5, 0)
    assert launch.folded("whole").percent("main", "parse") > 30
    assert "<script" in (launch.folder / "whole.svg").read_text()
    assert (launch.reports / "index.html").exists()


def test_the_installed_program_works(shipped, scratch, build):
    assert_profiles(shipped / "prefix/bin/simmer", scratch, build)


def test_uninstall_leaves_no_file(shipped):
    assert [path for path in (shipped / "staged").rglob("*") if path.is_file()] == []


def test_the_package_names_its_libraries_and_works(shipped, scratch, build):
    depends = shell("dpkg-deb", "--field", shipped / "simmer.deb", "Depends")
    for library in ("libc6", "libcjson1", "libdw1", "libglib2.0-0", "libpfm4", "libprotobuf-c1"):
        assert library in depends
    shell("dpkg-deb", "--extract", shipped / "simmer.deb", shipped / "unpacked")
    assert_profiles(shipped / "unpacked/usr/bin/simmer", scratch, build)


def test_the_manual_page_has_every_option(shipped):
    done = subprocess.run(["man", "--warnings", "-l", shipped / "prefix/share/man/man1/simmer.1"],
                          capture_output=True, text=True,
                          env={"PATH": "/usr/bin", "MANWIDTH": "200"})
    assert done.stderr == ""
    for command in ("run", "compare", "flame"):
        usage = shell(shipped / "prefix/bin/simmer", command, "--help")
        assert all(option in done.stdout for option in re.findall(r"--[a-z-]+", usage))


COMPLETIONS = [("simmer comp", "compare"), ("simmer run --wait-t", "--wait-tree"),
               ("simmer run --kind na", "native"), ("simmer run -- sha256s", "sha256sum"),
               ("simmer --wl rw:sort --kind na", "native")]


@pytest.mark.parametrize("typed, expected", COMPLETIONS)
def test_bash_completes(shipped, typed, expected):
    script = (f"source {shipped}/prefix/share/bash-completion/completions/simmer;"
              f"COMP_WORDS=({typed}); COMP_CWORD={typed.count(' ')};"
              "_simmer; echo ${COMPREPLY[0]}")
    shown = shell("bash", "-c", script, env={"PATH": f"{shipped}/prefix/bin:/usr/bin"})
    assert shown == expected + "\n"


@pytest.mark.parametrize("typed, expected", COMPLETIONS)
def test_zsh_completes(shipped, scratch, typed, expected):
    script = f"""zmodload zsh/zpty; zpty shell zsh -f
        zpty -w shell 'fpath+=({shipped}/prefix/share/zsh/site-functions)'
        zpty -w shell 'autoload compinit; compinit -uD; echo lo"a"ded'
        zpty -r shell seen '*loaded*'
        zpty -w shell $'{typed}\\t\\C-aecho d"o"ne \\C-e e"n"d'
        zpty -r shell seen '*done*end*'; print -r -- ${{seen##*done}}"""
    shown = shell("zsh", "-fc", script, cwd=scratch, timeout=60,
                  env={"PATH": f"{shipped}/prefix/bin:/usr/bin", "TERM": "dumb"})
    assert f" {expected} end" in shown
