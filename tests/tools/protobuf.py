#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Encodes the JSON on standard input as protobuf.

A message is a list of [FIELD, VALUE]. A value is a number, a string, a message or {"packed": NUMBERS}.
"""
import json
import sys


def varint(number):
    number %= 1 << 64
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    if isinstance(value, str):
        content = value.encode()
    elif isinstance(value, dict):
        content = b''.join(map(varint, value['packed']))
    else:
        content = message(value)
    return varint(number << 3 | 2) + varint(len(content)) + content


def message(fields):
    return b''.join(field(*pair) for pair in fields)


sys.stdout.buffer.write(message(json.load(sys.stdin)))
