#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The live profiler beside perf top. Each attaches to a workload of its own, so
# the figures are the profiler's alone.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"

SECONDS_EACH=10

# Threads that start after perf top has attached are missing from its profile, so wait for them.
start_workload() {
	spawn "$@" >/dev/null
	WORKLOAD=$!
	sleep 0.5
}

end_workload() {
	kill "$WORKLOAD"
	wait "$WORKLOAD" || true
}

# watch_workload WORKLOAD...: with the options of its caller.
watch_workload() {
	start_workload "$@"
	measure "$XTOP" --format json --iterations $((SECONDS_EACH / 2)) "${options[@]}" -p "$WORKLOAD"
	end_workload
}

# compare NAME CPU_TARGET MEMORY_TARGET "OPTIONS" WORKLOAD...
compare() {
	local name=$1 cpu_target=$2 memory_target=$3 options peer_cpu peer_mib loss

	read -ra options <<<"-e cpu-clock -d 2 $4"
	shift 4

	# perf top reads keys from standard input, and spins once that has ended.
	start_workload "$@"
	mkfifo keys
	measure timeout --preserve-status -s INT $SECONDS_EACH perf top --stdio "${options[@]}" -p "$WORKLOAD" <>keys
	peer_cpu=$CPU peer_mib=$MIB
	rm keys
	end_workload

	watch_workload "$@"
	loss=$(jq -s 'map(.health.lost + .health.dropped) | add' out)

	ratio_row "$name: CPU" "$CPU" "perf top" "$peer_cpu" s "$cpu_target"
	[ "$memory_target" = - ] || ratio_row "$name: memory" "$MIB" "perf top" "$peer_mib" MiB "$memory_target"
	row "$name: lost or dropped" "$loss of $(jq -s 'map(.events[0].samples) | add' out)" "" "$loss" 0 "$loss == 0"
	beside_released "$name" 3 watch_workload "$@"
}

compare "live, stacks.c, fp -F 20000" 100 10 "--call-graph fp -F 20000" "$WORKLOADS/stacks" 1 60
compare "live, stacks.c, -F 20000" 2 - "-F 20000" "$WORKLOADS/stacks" 1 60

# The compiler proper, on input that keeps one process busy for the whole run.
compiler=("$(gcc -print-prog-name=cc1)" -quiet -O2 -o /dev/null big.i)
gcc -E -P "$ROOT/tests/workloads/stacks.c" >big.i
awk 'BEGIN { for (i = 0; i < 12000; i++)
	printf "int f%d(int *p, int n) { int s = 0; for (int i = 0; i < n; i++) s += p[i] > %d ? p[i] * s : i; return s; }\n", i, i }' >>big.i
compare "live, cc1, fp -F 20000" 40 10 "--call-graph fp -F 20000" "${compiler[@]}"
compare "live, cc1, -F 20000" 2 - "-F 20000" "${compiler[@]}"
