#!/usr/bin/env python3
"""A simmer driver that loads an HTTP server, so that simmer reports its CPU per request.

    simmer run --driver 'scripts/http_driver.py http://127.0.0.1:8000/' -- python3 -m http.server

docs/drivers.md describes the protocol.
"""
from __future__ import annotations

import argparse
import http.client
import json
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

REQUEST_TIMEOUT_S = 20
SETTLED_WINDOWS = 10


class Failure(Exception):
    """Why the launch cannot be measured."""


def tell(line: str) -> None:
    print(line, flush=True)


def ask(line: str) -> Any:
    tell(line)
    return json.loads(sys.stdin.readline())


class Client:
    """One connection, kept alive if the server allows it."""

    def __init__(self, options: argparse.Namespace) -> None:
        url = urlsplit(options.url)
        kind = http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
        self.connection: http.client.HTTPConnection = kind(
            url.hostname, url.port, timeout=REQUEST_TIMEOUT_S)
        self.target = (url.path or "/") + (f"?{url.query}" if url.query else "")
        self.options = options

    def is_listening(self) -> bool:
        try:
            socket.create_connection((self.connection.host, self.connection.port), 1).close()
        except OSError:
            return False
        return True

    def exchange(self) -> http.client.HTTPResponse:
        options = self.options
        self.connection.request(options.method, self.target, options.body, dict(options.header))
        response = self.connection.getresponse()
        response.read()
        return response

    def request(self) -> None:
        reused = self.connection.sock is not None
        try:
            response = self.exchange()
        except ConnectionError:
            # A server may close a kept connection at any time.
            if not reused:
                raise
            self.connection.close()
            response = self.exchange()
        expected = self.options.status
        if response.status != expected if expected else not 200 <= response.status < 300:
            raise Failure(f"{self.options.url} answered {response.status} {response.reason}; "
                          f"to measure that answer, pass --status {response.status}")

    def request_until(self, deadline: float) -> int:
        count = 0
        while count == 0 or time.monotonic() < deadline:
            self.request()
            count += 1
        return count


def await_server(client: Client, options: argparse.Namespace) -> None:
    while not client.is_listening():
        status = ask("wait exit 0.02")
        if not status["alive"] or status["t"] > options.startup:
            raise Failure(f"nothing listened at {options.url} in {status['t']:.1f} s; check the "
                          "port, or raise --startup")
    client.request()
    tell("ready")


def send_load(clients: list[Client], launch: Any, seconds: float) -> None:
    """No request is in flight at a window's edge, so each is charged to one window whole."""
    wanted = launch["windows"] or SETTLED_WINDOWS
    total = 0
    with ThreadPoolExecutor(len(clients)) as pool:
        status = ask("status")
        last = status["t"] + seconds
        while status["alive"] and status["settled_windows"] < wanted and status["t"] < last:
            ask("begin")
            deadlines = [time.monotonic() + launch["window"]] * len(clients)
            count = sum(pool.map(Client.request_until, clients, deadlines))
            total += count
            tell(f"key requests {total}")
            status = ask(f"end {count}")


def drive(options: argparse.Namespace) -> None:
    clients = [Client(options) for _ in range(options.connections)]
    launch = ask("describe")
    if not launch["attached"] and clients[0].is_listening():
        raise Failure(f"another program already listens at {options.url}; stop it, or measure it "
                      "with --pid")
    tell("unit request")
    tell("own-windows")
    tell(f"timeout {launch['window'] + 3 * REQUEST_TIMEOUT_S}")
    ask("start")
    await_server(clients[0], options)
    send_load(clients, launch, options.seconds)


def parse_header(text: str) -> tuple[str, str]:
    name, colon, value = text.partition(":")
    if not colon:
        raise argparse.ArgumentTypeError(f"expected 'NAME: VALUE', not '{text}'")
    return name.strip(), value.strip()


def is_http_url(text: str) -> bool:
    try:
        url = urlsplit(text)
        return url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        return False


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Loads an HTTP server for 'simmer run --driver'.")
    parser.add_argument("url", metavar="URL")
    parser.add_argument("--method", help="default: GET, or POST with --body")
    parser.add_argument("--header", action="append", default=[], type=parse_header,
                        metavar="'NAME: VALUE'")
    parser.add_argument("--body", type=Path, metavar="FILE")
    parser.add_argument("--status", type=int, help="the status to expect (default: any 2xx)")
    parser.add_argument("--connections", type=int, default=1, metavar="N", help="default: 1")
    parser.add_argument("--startup", type=float, default=60, metavar="S",
                        help="how long the server may take to listen (default: 60)")
    parser.add_argument("--seconds", type=float, default=120, metavar="S",
                        help="end the load then, settled or not (default: 120)")
    options = parser.parse_args()
    if not is_http_url(options.url):
        parser.error(f"expected a URL such as http://127.0.0.1:8000/, not '{options.url}'")
    if options.connections < 1:
        parser.error("--connections must be at least 1")
    options.method = options.method or ("POST" if options.body else "GET")
    options.body = options.body.read_bytes() if options.body else None
    return options


def main() -> None:
    try:
        drive(parse_options())
    except Failure as failure:
        tell(f"error {failure}")
    except (OSError, http.client.HTTPException) as fault:
        tell(f"error {type(fault).__name__}: {' '.join(str(fault).split())}")


if __name__ == "__main__":
    main()
