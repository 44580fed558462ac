"""Serves on the loopback port that is given. Each request for / costs 10 ms of CPU in all."""
import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

COST_S = 0.01


class Handler(BaseHTTPRequestHandler):
    due_s = 0.0

    def do_GET(self) -> None:
        Handler.due_s = (Handler.due_s or time.process_time()) + COST_S
        while time.process_time() < Handler.due_s:
            pass
        self.send_response(200 if self.path == "/" else 404)
        self.send_header("Content-Length", "0")
        self.end_headers()


HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
