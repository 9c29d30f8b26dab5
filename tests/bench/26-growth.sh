#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Each reader on an input, and on one that is ten times as large along one dimension.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"
# shellcheck source=tests/lib/go-trace.sh
. "$ROOT/tests/lib/go-trace.sh"

# A shorter run is mostly start-up and noise, so it counts as this long.
LEAST_SECONDS=0.01

# grows READER GENERATOR SHAPE N COMMAND...: the generator writes ./input. Each command gets a row.
grows() {
	local reader=$1 generator=$2 shape=$3 n=$4 command cpu mib
	local -A small

	shift 4
	$generator "$shape" "$n"
	for command in "$@"; do
		# shellcheck disable=SC2086
		measure_best 2 "$XTOP" $command -i input
		small[$command]="$(calc "$CPU > $LEAST_SECONDS ? $CPU : $LEAST_SECONDS") $MIB"
	done
	$generator "$shape" $((10 * n))
	for command in "$@"; do
		read -r cpu mib <<<"${small[$command]}"
		# shellcheck disable=SC2086
		measure_best 2 "$XTOP" $command -i input
		row "$reader, ten times the ${shape//-/ }: ${command% --symfs*}" "$(calc "$CPU") s, $MIB MiB" \
			"itself, on $n: $cpu s, $mib MiB" "$(calc "$CPU / $cpu")x, $(calc "$MIB / $mib")x" \
			"at most 12x" "$CPU <= 12 * $cpu && $MIB <= 12 * $mib"
	done
}

samples() {
	"$ROOT/tests/tools/growth.py" "$1" "$2" .
	mv perf.data input
}

# Threads run in turn, wake the next and block.
switches() {
	awk -v shape="$1" -v n="$2" 'BEGIN { threads = shape == "events" ? 25 : n; switches = shape == "events" ? n : 3 * n
		for (i = 0; i < switches; i++) {
			from = 1000 + i % threads; to = 1000 + (i + 1) % threads
			print 8 * i, 0, from, "wake", to; print 8 * i + 2, 0, from, "switch 1", to
			if (shape == "losses" && i % 3 == 2) print 8 * i + 3, 1, 0, "lost 1"
			if (i % 4000 == 3999) print "0 0 0 round" } }' | "$TOOLS/gen-sched-data" input
}

ftrace() {
	"$TOOLS/gen-ftrace" --events $(($2 * ($2 < 1000 ? 2000 : 1))) --cpus $(($2 < 1000 ? $2 : 4)) input >/dev/null
}

go_trace() {
	{
		go_opening
		awk -v shape="$1" -v n="$2" 'BEGIN { for (i = 1; i <= n; i++) {
			if (shape == "events") print 2000 + i, "log 0 1 2 1"
			if (shape == "goroutines") print 2000 + i, "create", 1 + i, 2, 1
			if (shape == "stacks") { print "stack", 10 + i, "main.f" i ":1 main.main:10"; print 2000 + i, "create", 1 + i, 10 + i, 1 }
			if (shape == "names") { print "string", 1e6 + i, "region", i; print 2000 + i, "region-begin 0", 1e6 + i, 0; print 2000 + i, "region-end 0", 1e6 + i, 0 }
			if (shape == "depth") print 2000 + i, "region-begin 0 1 0" } }'
	} | "$TOOLS/gen-go-trace" 26 >input
}

chrome() {
	awk -v shape="$1" -v n="$2" 'BEGIN { printf "["; for (i = 0; i < n; i++)
		printf "%s{\"ph\":\"X\",\"cat\":\"c\",\"pid\":%d,\"tid\":%d,\"name\":\"n%d\",\"ts\":%d,\"dur\":%d}\n", i ? "," : "",
			shape == "processes" ? i : 1, shape == "threads" ? i : 1, shape == "names" ? i : 1,
			shape == "depth" ? i : 10 * i, shape == "depth" ? 2 * (n - i) : 5
		print "]" }' >input
}

folded() {
	awk -v shape="$1" -v n="$2" 'BEGIN { for (i = 0; i < (shape == "depth" ? 500 : n); i++) {
		if (shape == "depth") for (k = 0; k < n; k++) printf "f%d;", k
		if (shape == "stacks") for (k = i; k; k = int(k / 10)) printf "f%d;", k % 10
		print "leaf" (shape == "stacks" ? 0 : i), 1 } }' >input
}

pprof() {
	folded "$@"
	"$XTOP" report -i input --format pprof >input.new
	mv input.new input
}

for size in events:50000 threads:10000 processes:5000 descending-maps:10000 forked-maps:2000 wide-jit-line:10000 \
	stacks:20000 depth:100 thread-names:10000 losses:10000; do
	grows perf.data samples "${size%:*}" "${size#*:}" "report --symfs ." "report --format pprof --symfs ."
done
for size in events:50000 threads:5000 losses:5000; do
	grows "scheduler events" switches "${size%:*}" "${size#*:}" summary why
done
for size in events:100000 CPUs:25; do
	grows trace.dat ftrace "${size%:*}" "${size#*:}" trace
done
for size in events:100000 goroutines:30000 stacks:10000 names:10000 depth:10000; do
	grows "Go trace" go_trace "${size%:*}" "${size#*:}" summary
done
go_trace goroutines 300000
measure "$XTOP" summary -i input
row "Go trace, 300,000 goroutines at once" "$MIB MiB" "" "$(calc "$MIB * 2^20 / 300000") bytes each" \
	"600, as in the manual" "$MIB * 2^20 <= 600 * 300000"
for size in events:50000 threads:10000 processes:5000 names:20000 depth:50; do
	grows "Chrome trace" chrome "${size%:*}" "${size#*:}" timeline
done
for reader in folded pprof; do
	for size in stacks:20000 names:20000 depth:100; do
		grows "$reader file" $reader "${size%:*}" "${size#*:}" report
	done
done
