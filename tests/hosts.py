"""Hosts for tests: real sshds on loopback, with throwaway keys and homes."""
import os
import pwd
import select
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from harness import ROOT, wait_until
from stored_results import lines_of

SILENCE_S = 4
IMPATIENT = {"SIMMER_SSH_TIMEOUT": str(SILENCE_S)}
# What a bare host lacks. Its sshd and its shell need none of these.
HIDDEN_LIBRARIES = ("libglib", "libdw", "libelf", "libcjson", "libisal", "libprotobuf")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def make_key(path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return path


def assert_failed(launch, host, cause):
    assert launch["ok"] is False
    assert f"host {host}" in launch["err"] and cause in launch["err"], launch["err"]
    assert lines_of(launch.reports)[-1]["err"] == launch["err"]


def read_processes(file):
    """Each live process's /proc/PID/FILE, as a list of words."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            found[int(folder.name)] = (folder / file).read_bytes().split(b"\0")
        except OSError:
            pass
    return found


class Cable:
    """Relays TCP to a host, until it is cut or goes silent."""

    def __init__(self, port):
        self.far_port, self.peers, self.muted = port, {}, set()
        self.connections, self.bytes_sent, self.open = 0, 0, True
        self.mute_after_bytes = None
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.lock = threading.Lock()
        self.thread = threading.Thread(target=self.serve, daemon=True)
        self.thread.start()

    def serve(self):
        while self.open:
            with self.lock:
                live = [end for end in self.peers if end not in self.muted]
                for end in select.select([self.listener, *live], [], [], 0.02)[0]:
                    self.accept() if end is self.listener else self.relay(end)
            time.sleep(0.0001)

    def accept(self):
        near = self.listener.accept()[0]
        far = socket.create_connection(("127.0.0.1", self.far_port))
        for end in (near, far):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.peers.update({near: far, far: near})
        self.connections += 1

    def relay(self, end):
        if end not in self.peers:
            return
        try:
            data = end.recv(1 << 20)
            self.peers[end].sendall(data)
        except OSError:
            data = b""
        self.bytes_sent += len(data)
        if not data:
            self.peers.pop(self.peers.pop(end)).close()
        elif self.mute_after_bytes and self.bytes_sent > self.mute_after_bytes:
            self.muted.update(self.peers)
            self.mute_after_bytes = None

    def go_silent(self):
        """The present connections stay open and carry nothing. Later ones work."""
        with self.lock:
            self.muted.update(self.peers)

    def cut(self):
        with self.lock:
            for end in self.peers:
                end.close()
            self.peers.clear()

    def close(self):
        self.open = False
        self.thread.join()
        self.cut()
        self.listener.close()


class Host:
    """One sshd. `setup` is a script that it runs first in a mount namespace of its own, `unshare`
    more flags for that, and `login` a script that each login runs before the command."""

    def __init__(self, name, folder, key, setup="", unshare=(), login="", banner=""):
        self.name, self.folder, self.home = name, folder, folder / "home"
        self.cache = self.home / ".cache" / "simmer"
        self.home.mkdir(parents=True)
        self.key, self.port = make_key(folder / "key"), free_port()
        (folder / "banner").write_text(banner)
        (folder / "login").write_text(f'cd "$HOME"\n{login}\neval "$SSH_ORIGINAL_COMMAND"\n')
        (folder / "sshd_config").write_text(f"""
            ListenAddress 127.0.0.1:{self.port}
            HostKey {self.key}
            AuthorizedKeysFile {key}.pub
            Banner {folder}/banner
            ForceCommand . {folder}/login
            SetEnv HOME={self.home} TEST_HOST={folder}
            PidFile none
            StrictModes no
            PermitUserRC no
            PasswordAuthentication no
            KbdInteractiveAuthentication no
            UsePAM no
        """)
        self.daemon = self.start(setup, unshare)
        self.cable = Cable(self.port)

    def start(self, setup, unshare):
        log = self.folder / "sshd.log"
        command = ["/usr/sbin/sshd", "-D", "-E", log, "-f", self.folder / "sshd_config"]
        if os.geteuid() == 0:
            # Run by root, sshd needs this folder, which only its service makes.
            script = f'set -e; mount -t tmpfs none /run; mkdir /run/sshd\n{setup}\nexec "$@"'
            command = ["unshare", "--mount", *unshare, "sh", "-c", script, "sh", *command]
        daemon = subprocess.Popen(command, cwd=self.folder, start_new_session=True)
        wait_until(lambda: daemon.poll() is not None or
                   (log.exists() and "Server listening" in log.read_text()))
        assert daemon.poll() is None, "sshd did not start"
        return daemon

    def processes(self):
        """All that logins have started here and that still run, as pid -> arguments."""
        mark, commands = f"TEST_HOST={self.folder}".encode(), read_processes("cmdline")
        return {pid: commands.get(pid, []) for pid, variables in read_processes("environ").items()
                if mark in variables}

    def runs(self, program):
        return any(words[:1] and words[0].endswith(program.encode())
                   for words in self.processes().values())

    def assert_left_clean(self):
        wait_until(lambda: not self.processes(), 30)
        assert not list(self.cache.glob("simmer-launch-*"))

    def close(self):
        self.cable.close()
        os.killpg(self.daemon.pid, signal.SIGKILL)
        self.daemon.wait()
        for pid in self.processes():
            os.kill(pid, signal.SIGKILL)


class Network:
    """Hosts, and the ssh configuration that reaches them."""

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="simmer-hosts-"))
        self.folder.chmod(0o755)
        self.key, self.config = make_key(self.folder / "key"), self.folder / "config"
        self.known_hosts, self.hosts = self.folder / "known_hosts", []
        self.config.write_text("")

    def add_name(self, name, port, key=None):
        """Makes `name` lead to a port, whatever listens there."""
        with self.config.open("a") as config:
            config.write(f"""
                Host {name}
                HostName 127.0.0.1
                Port {port}
                User {pwd.getpwuid(os.geteuid()).pw_name}
                IdentityFile {key or self.key}
                IdentitiesOnly yes
                IdentityAgent none
                UserKnownHostsFile {self.known_hosts}
                GlobalKnownHostsFile /dev/null
                UpdateHostKeys no
            """)

    def add(self, name, known=True, **settings):
        host = Host(name, self.folder / name, self.key, **settings)
        self.hosts.append(host)
        self.add_name(name, host.cable.port)
        if known:
            with self.known_hosts.open("a") as known_hosts:
                known_hosts.write(f"[127.0.0.1]:{host.cable.port} "
                                  f"{Path(f'{host.key}.pub').read_text()}")
        return host

    def add_bare(self, name, simmer_path, hide=(), **settings):
        """A host without the checkout, simmer, its libraries, or the folders in `hide`."""
        listing = subprocess.run(["ldd", simmer_path], capture_output=True, text=True, check=True)
        libraries = [Path(word).resolve() for word in listing.stdout.split()
                     if word.startswith("/") and Path(word).name.startswith(HIDDEN_LIBRARIES)]
        assert libraries
        # simmer loads this one only when it is needed, so ldd does not list it.
        libraries += {path.resolve() for path in Path("/usr/lib").glob("*/libpfm.so.4")}
        setup = [f"mount --bind /dev/null {library}" for library in libraries]
        setup += [f"mount -t tmpfs none {folder}"
                  for folder in (ROOT, Path(simmer_path).parent, *hide)]
        return self.add(name, setup="\n".join(setup), **settings)

    def options(self, host):
        return ("--host", getattr(host, "name", host), "--ssh-config", self.config)

    def close(self):
        for host in self.hosts:
            host.close()
        shutil.rmtree(self.folder)
