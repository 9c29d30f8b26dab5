# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

# random_calls CPUS RECORDS [short]: prints a script for gen-ftrace, of a thread on each CPU that
# makes nested and recursive calls. Unless they are short, a few take seconds. All return.
random_calls() {
	awk -v cpus="$1" -v records="$2" -v short="${3-}" '
		function step(cpu, leaves,    d) {
			now += short || rand() < 0.99 ? 1 + int(rand() * 900) : int(10 ^ (rand() * 9.5))
			if (leaves) {
				d = --depth[cpu]
				printf "%.0f %d %d funcgraph_exit f%d %d 0 %.0f %.0f\n", now, cpu, 200 + cpu, name[cpu, d], d, start[cpu, d], now
				return
			}
			d = depth[cpu]++; start[cpu, d] = now
			name[cpu, d] = d ? (name[cpu, d - 1] * 7 + int(rand() * 2)) % 97 : int(rand() * 4)
			printf "%.0f %d %d funcgraph_entry f%d %d\n", now, cpu, 200 + cpu, name[cpu, d], d
		}
		BEGIN {
			srand(1); now = 1e9
			for (i = 0; i < records; i++) {
				cpu = rand() < 0.2 ? int(rand() * cpus) : cpu + 0
				step(cpu, rand() * 12 < depth[cpu])
			}
			for (cpu = 0; cpu < cpus; cpu++)
				while (depth[cpu])
					step(cpu, 1)
		}'
}
