#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Serves DIRECTORY/buildid/ID/{debuginfo,executable} on loopback, and writes its port to PORT_FILE.

It holds back its answers while DIRECTORY/hold exists, and creates DIRECTORY/asked. If
DIRECTORY/drip exists, it takes 4 s over a file and does not tell its length. Debian 12's own
debuginfod can do none of this, and listens on every interface.
"""
import http.server
import pathlib
import sys
import time

directory, port_file = map(pathlib.Path, sys.argv[1:])


class Handler(http.server.SimpleHTTPRequestHandler):
    def __init__(self, *args):
        super().__init__(*args, directory=str(directory))

    def do_GET(self):
        (directory / "asked").touch()
        while (directory / "hold").exists():
            time.sleep(0.05)
        file = pathlib.Path(self.translate_path(self.path))
        if (directory / "drip").exists() and file.is_file():
            self.drip(file.read_bytes())
        else:
            super().do_GET()

    def drip(self, content: bytes) -> None:
        step = len(content) // 40 + 1
        self.send_response(200)
        self.end_headers()
        for start in range(0, len(content), step):
            self.wfile.write(content[start:start + step])
            time.sleep(0.1)


server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
port_file.write_text(str(server.server_port))
server.serve_forever()
