"""Fixtures for the tests of whole commands."""
import os
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import ROOT, WORKLOADS, Simmer
from hosts import Network


def open_folder():
    """pytest's own folders are private, and an ordinary user must get in."""
    folder = Path(tempfile.mkdtemp(prefix="simmer-test-"))
    folder.chmod(0o777)
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


scratch = pytest.fixture(open_folder, name="scratch")
programs = pytest.fixture(open_folder, name="programs", scope="session")


@pytest.fixture(scope="session")
def simmer_path(programs):
    return shutil.copy(os.environ.get("SIMMER", ROOT / "build" / "simmer"), programs / "simmer")


@pytest.fixture
def simmer(simmer_path, scratch):
    return Simmer(simmer_path, scratch)


@pytest.fixture
def ordinary(simmer_path, scratch):
    """simmer without privileges."""
    return Simmer(simmer_path, scratch, ordinary=True)


@pytest.fixture(params=["root", "ordinary"])
def anyone(request, simmer_path, scratch):
    """Runs the test twice: as root, and as an ordinary user."""
    if request.param == "root" and os.geteuid() != 0:
        pytest.skip("needs root")
    return Simmer(simmer_path, scratch, ordinary=request.param == "ordinary")


@pytest.fixture(scope="session")
def build(programs):
    """build("phases.c", "-static") compiles a file of tests/workloads once, and gives its path."""
    built = {}

    def compile_once(source, *flags, compiler=None):
        key = (source, flags, compiler)
        if key not in built:
            program = programs / str(len(built)) / Path(source).stem
            program.parent.mkdir(exist_ok=True)
            compiler = compiler or ("g++" if source.endswith(".cc") else "gcc")
            subprocess.run([compiler, "-O2", "-g", "-fomit-frame-pointer", "-pthread",
                            WORKLOADS / source, "-o", program, *flags],
                           cwd=program.parent, check=True)
            built[key] = program
        return built[key]
    return compile_once


@pytest.fixture(scope="module")
def network():
    """network.add("box") starts an sshd, which ends with the module."""
    if pwd.getpwuid(os.geteuid()).pw_shell.endswith(("nologin", "false")):
        pytest.skip("sshd lets in only a user who has a shell")
    hosts = Network()
    yield hosts
    hosts.close()


@pytest.fixture(scope="module")
def box(network):
    return network.add("box")


@pytest.fixture(scope="session")
def chromium():
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                 "--disable-background-networking", "--disable-component-update",
                 "--disable-sync", "--disable-dev-shm-usage", "--window-size=1280,900"):
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    yield driver
    driver.quit()
