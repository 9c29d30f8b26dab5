#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Reads scraped pprof files as Parca and Grafana Alloy do, and prints what they would store as JSON.

  scraped-pprof.py FILE       fails unless the file passes Parca's checks
  scraped-pprof.py OLD NEW    subtracts as Alloy does, which knows a sample by its addresses and labels
"""
import collections
import gzip
import io
import json
import sys


def varints(stream):
    number = shift = 0
    while byte := stream.read(1):
        number |= (byte[0] & 127) << shift
        shift += 7
        if byte[0] < 128:
            yield number
            number = shift = 0


def decode(data):
    """The values of each field."""
    fields, stream = collections.defaultdict(list), io.BytesIO(data)
    numbers = varints(stream)
    for tag in numbers:
        value = next(numbers)
        fields[tag >> 3].append(stream.read(value) if tag & 7 == 2 else value)
    return fields


def number(fields, key):
    return (fields[key] or [0])[-1]


def packed(fields, key):
    return list(varints(io.BytesIO(b''.join(fields[key]))))


def numbered(messages):
    """Parca finds an item by its place, so ids must count from 1."""
    items = dict(enumerate(map(decode, messages), 1))
    assert all(number(item, 1) == place for place, item in items.items())
    return items


def read(path):
    with gzip.open(path) as file:
        fields = decode(file.read())
    strings = [text.decode() for text in fields[6]]
    mappings, locations, functions = (numbered(fields[key]) for key in (3, 4, 5))
    assert strings[0] == '' and all(number(place, 2) <= len(mappings) for place in locations.values())
    types = ['/'.join(strings[number(decode(kind), key)] for key in (1, 2)) for kind in fields[1] + fields[11]]
    samples = {}
    for sample in map(decode, fields[2]):
        places, values = [locations[i] for i in packed(sample, 1)], packed(sample, 2)
        labels = sorted((strings[number(label, 1)], strings[number(label, 2)], number(label, 3))
                        for label in map(decode, sample[3]))
        assert len(values) == len(fields[1]) and all(label[0] for label in labels)
        stack = [strings[number(functions[number(decode(line), 1)], 2)] for place in places for line in place[4]]
        entry = samples.setdefault((*(number(place, 3) for place in places), *labels),
                                   {'stack': stack, 'values': [0] * len(values)})
        entry['values'] = [a + b for a, b in zip(entry['values'], values)]
    return {'types': types, 'time_ms': number(fields, 9) / 1e6, 'duration_ms': number(fields, 10) / 1e6}, samples


profile, samples = read(sys.argv[-1])
if len(sys.argv) > 2:
    earlier, old_samples = read(sys.argv[1])
    profile['duration_ms'] = profile['time_ms'] - earlier['time_ms']
    for key in samples.keys() & old_samples.keys():
        samples[key]['values'] = [a - b for a, b in zip(samples[key]['values'], old_samples[key]['values'])]
print(json.dumps({**profile, 'samples': [sample for sample in samples.values() if any(sample['values'])]}))
