#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Keeps a server busy with quick requests, and now and then sends a slow one.

It prints the start and end of each slow request on CLOCK_MONOTONIC, as a line of JSON.

usage: plant-stalls.py redis SOCKET | http SOCKET | postgres PSQL_COMMAND...
"""
import json
import socket
import subprocess
import sys
import time
from typing import Callable

QUICK_PER_SLOW = 40
PAUSE_S = 0.01
LIFETIME_S = 600

Request = Callable[[bool], None]


def redis(path: str) -> Request:
    server = socket.socket(socket.AF_UNIX)
    server.connect(path)

    def ask(line: bytes) -> None:
        server.sendall(line + b"\r\n")
        server.recv(4096)

    ask(b"DEBUG POPULATE 400000")
    return lambda slow: ask(b"KEYS *e*1*2*none" if slow else b"GET key:1")


def http(path: str) -> Request:
    def request(slow: bool) -> None:
        with socket.socket(socket.AF_UNIX) as server:
            server.connect(path)
            server.sendall(b"GET /%s HTTP/1.0\r\n\r\n" % (b"report" if slow else b""))
            while server.recv(4096):
                pass

    return request


class Session:
    def __init__(self, psql: list[str]) -> None:
        process = subprocess.Popen(psql, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        assert process.stdin and process.stdout
        self.input, self.output = process.stdin, process.stdout

    def send(self, sql: str) -> None:
        """The last statement must give one row."""
        self.input.write(sql.encode() + b"\n")

    def ask(self, sql: str) -> None:
        self.send(sql)
        self.output.readline()


def postgres(psql: list[str]) -> Request:
    holder, waiter = Session(psql), Session(psql)
    update = "update account set balance = balance + 1 returning 1;"

    def request(slow: bool) -> None:
        if slow:
            holder.ask("begin; " + update)
        waiter.send(update)
        if slow:
            holder.ask("select sign(factorial(12000 + balance % 2)) from account; commit;")
        waiter.output.readline()

    return request


def main(kind: str, arguments: list[str]) -> None:
    request = postgres(arguments) if kind == "postgres" else {"redis": redis, "http": http}[kind](arguments[0])
    end = time.monotonic() + LIFETIME_S
    while time.monotonic() < end:
        start = time.monotonic_ns()
        request(True)
        print(json.dumps({"start_ns": start, "end_ns": time.monotonic_ns()}), flush=True)
        for _ in range(QUICK_PER_SLOW):
            time.sleep(PAUSE_S)
            request(False)


main(sys.argv[1], sys.argv[2:])
