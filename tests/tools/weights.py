#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Seeded recordings with known weights, and the shares that each format gives them.

  weights.py script SEED PROGRAM    the input of script-perf-data; it also writes want.json
  weights.py deep DEPTH PROGRAM     likewise, of stacks through DEPTH functions
  weights.py check EVENT FORMAT     compares standard input with want.json
  weights.py delta OLD NEW          subtracts two "pprof -raw" listings as Grafana Alloy does

PROGRAM is the workload "stacks", whose functions are borrowed.
"""
import collections
import json
import random
import re
import subprocess
import sys
from typing import Counter, Dict, Iterator, List, Tuple

Shares = Counter[str]
BASE = 0x10000000
# The spellings of perf 6.1, of later ones, and on Arm; and events that are no kin.
EVENT_SETS = [
    ['0 400000000 cpu_core/cycles:ppp/', '0 700000000 cpu_atom/cycles:ppp/', '1 2 page-faults'],
    ['0 a00000000 cpu_atom/cycles/P', '0 a00000001 cpu_atom/instructions/P',
     '0 400000000 cpu_core/cycles/P', '0 400000001 cpu_core/instructions/P'],
    ['8 11 armv8_cortex_a53/cycles/', '9 11 armv8_cortex_a72/cycles/'],
    ['0 0 cycles', '0 1 instructions', '1 2 page-faults'],
]


def functions(program: str) -> Dict[str, int]:
    """Prints the map of the program, and returns an address in each function."""
    listing = subprocess.check_output(['objdump', '-dF', program], text=True)
    print(f'map {BASE:x} 1000000 0 - {program}')
    found = re.findall(r'^\w+ <(step_\w+)> \(File Offset: (\w+)\):', listing, re.M)
    return {name: BASE + int(offset, 16) + 2 for name, offset in found}


def write_script(seed: int, program: str) -> None:
    rng = random.Random(seed)
    events = EVENT_SETS[seed % len(EVENT_SETS)]
    want: Dict[str, Shares] = collections.defaultdict(collections.Counter)
    samples: Shares = collections.Counter()
    for event in events:
        print('event', event)
    addresses = functions(program)
    names = rng.sample(sorted(addresses), 12)
    scale = {(e, name): 10 ** rng.randrange(5) for e in events for name in names}
    for _ in range(3000):
        index = rng.randrange(len(events))
        stack = rng.choices(names, k=rng.randint(1, 5))
        period = rng.randint(1, 99) * scale[events[index], stack[0]]
        print(f'chain {index:x} {period:x}', *(f'{addresses[name]:x}' for name in stack))
        full = events[index].split()[2]
        for event in {full, re.split('[/:]', full)['/' in full]}:
            want[event][stack[0]] += period
            samples[event] += 1
    with open('want.json', 'w') as out:
        json.dump({event: [samples[event], want[event]] for event in want}, out)


def write_deep(depth: int, program: str) -> None:
    print('event 0 0 cycles')
    stack = [f'{address:x}' for address in functions(program).values()][:depth]
    assert len(stack) == depth
    for leaf in stack[:100]:
        print('chain 0 1', leaf, *stack[1:])


def pprof_samples(text: str) -> Iterator[Tuple[str, Tuple[str, ...], List[int]]]:
    """The leaf, the addresses and the values of each sample."""
    places = {m[0]: m[1:] for m in re.findall(r'^ +(\d+): (0x\w+) M=\d+ (\S+)', text, re.M)}
    for count, value, ids in re.findall(r'^ +(\d+) +(\d+): ([\d ]+)$', text, re.M):
        stack = [places[i] for i in ids.split()]
        yield stack[0][1], tuple(place[0] for place in stack), [int(count), int(value)]


def read(kind: str, text: str) -> Iterator[Tuple[str, int]]:
    if kind == 'json':
        return ((r['sym'], r['period']) for e in json.loads(text)['events'] for r in e['rows'])
    if kind == 'served-json':
        return ((s['stack'][0], s['period']) for s in json.loads(text)['samples'])
    if kind == 'folded':
        return ((name, int(n)) for name, n in re.findall(r'([^;\n]+) (\d+)$', text, re.M))
    if kind == 'pprof':
        return ((leaf, values[1]) for leaf, _, values in pprof_samples(text))
    view = json.JSONDecoder().raw_decode(text, text.index('{"name"'))[0]
    nodes = view['nodes']
    return ((view['frames'][nodes[i]][0], nodes[i + 3]) for i in range(5, len(nodes), 5))


def read_tables(text: str) -> Iterator[Tuple[str, float]]:
    for table in text.split('# Event count (approx.): ')[1:]:
        for percent, name in re.findall(r'([\d.]+)% .* (\S+)$', table, re.M):
            yield name, float(percent) / 100 * int(table.split()[0])


def check(event: str, kind: str) -> None:
    with open('want.json') as file:
        samples, want = json.load(file)[event]
    text, total = sys.stdin.read(), sum(want.values())
    got: Dict[str, float] = collections.defaultdict(float)
    for name, value in read_tables(text) if kind == 'text' else read(kind, text):
        got[name] += value
    scale = samples / total if kind == 'folded' else 1
    margin = {'folded': 1, 'text': total / 10000}.get(kind, 0)
    for name in {*want, *got}:
        if abs(got[name] - want.get(name, 0) * scale) > margin:
            sys.exit(f'{event} as {kind}: {name} has {got[name]}, not {want.get(name, 0) * scale}')
    if kind == 'folded' and sum(got.values()) != samples:
        sys.exit(f'{event}: {sum(got.values())} folded samples, not {samples}')


def delta(old: str, new: str) -> None:
    """A stack is known by its addresses alone, and is named after the first that has them."""
    values: Counter[Tuple[str, ...]] = collections.Counter()
    names: Dict[Tuple[str, ...], str] = {}
    for path, sign in (new, 1), (old, -1):
        with open(path) as file:
            for leaf, addresses, value in pprof_samples(file.read()):
                names.setdefault(addresses, leaf)
                values[addresses] += sign * value[1]
    by_leaf: Shares = collections.Counter()
    for addresses, change in values.items():
        by_leaf[names[addresses]] += change
    print(json.dumps({name: change for name, change in by_leaf.items() if change}))


def main() -> None:
    command, first, second = sys.argv[1:]
    if command == 'script':
        write_script(int(first), second)
    elif command == 'deep':
        write_deep(int(first), second)
    elif command == 'check':
        check(first, second)
    else:
        delta(first, second)


main()
