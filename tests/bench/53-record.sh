#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# record beside perf record with DWARF stacks: the size of the file, and the CPU to record and
# report. Both attach to a program that runs already, so its own time is not counted.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"
# shellcheck source=tests/lib/record.sh
. "$ROOT/tests/lib/record.sh"

export PERF_BUILDID_DIR=$PWD/cache
LENGTH=${RECORD_SECONDS:-5}

mib_of() {
	calc "$(stat -c %s "$1") / 1048576"
}

# compare WORK PID XTOP_OPTIONS PERF_OPTIONS
# shellcheck disable=SC2086
compare() {
	local ours theirs

	measure "$XTOP" record -p "$2" --duration "$LENGTH" $3 -o ours.data
	ours=$CPU
	measure "$XTOP" report -i ours.data --children --stdio
	ours=$(calc "$ours + $CPU")
	measure perf record -q -N --no-bpf-event -p "$2" -m 4096 $4 -o theirs.data -- sleep "$LENGTH"
	theirs=$CPU
	kill "$2"
	measure perf report -i theirs.data --children --no-inline --stdio
	ratio_row "record, $1: file" "$(mib_of ours.data)" "perf record" "$(mib_of theirs.data)" MiB 10
	ratio_row "record and report, $1: CPU" "$ours" perf "$(calc "$theirs + $CPU")" s 10
	rm ours.data theirs.data
}

spawn "$WORKLOADS/stacks-nofp" 1 $((4 * LENGTH + 30))
compare "deep stacks at 4 kHz for $LENGTH s" $! "--no-waits -F 4000" "-e cpu-clock -F 4000 --call-graph dwarf"

# The defaults. perf gets the same events, with stacks where xtop takes them.
spawn "$WORKLOADS/chains" $((4 * LENGTH + 30)) /dev/null
wait_until chains_has_begun $!
compare "a service's samples and waits for $LENGTH s" $! "" "--switch-events --call-graph dwarf -e cpu-clock/freq=4000/
	-e sched:sched_switch,raw_syscalls:sys_enter -e raw_syscalls:sys_exit/call-graph=no/"
