#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the samples and the waits of perf xtop serve share, and what they do not.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/serve.sh
. "$ROOT/tests/lib/serve.sh"

test_symbols_are_loaded_once_for_all_routes() {
	need_root "to follow the scheduler"
	need_command strace
	objcopy --only-keep-debug "$WORKLOADS/ping-pong" app.debug
	objcopy --strip-all --add-gnu-debuglink app.debug "$WORKLOADS/ping-pong" app
	spawn ./app 1000000 5000
	# With -D the server is our child, and strace ends when it does. The leak check needs ptrace.
	LSAN_OPTIONS=detect_leaks=0 serve_as_told unshare -m strace -D -ff --seccomp-bpf -y -s 0 -e trace=pread64 -o calls \
		"$XTOP" serve --listen 127.0.0.1:0 -F 10000 -p $!
	wait_until shows '/cpu?format=folded' ';answer'
	wait_until shows '/sched?format=folded' ';answer'
	stop_server
	offset=$(readelf -SW app.debug 2>/dev/null | sed -nE 's/.* SYMTAB +[0-9a-f]+ ([0-9a-f]+) .*/\1/p')
	assert_eq "$(cat calls.* | grep -c "/app\.debug>.*, $((0x$offset)))")" 1 "the number of reads of the symbols"
}

test_a_flood_of_switches_evicts_no_sample() {
	mkfifo go
	# shellcheck disable=SC2016
	spawn sh -c 'read -r _ <go; "$0/ping-pong" 15000; "$0/faults" now 300; : >ended' "$WORKLOADS"
	serve_live --keep-serving --call-graph fp -e page-faults:u -c 1 -p $!
	# While nothing reads the rings, the switches overflow theirs.
	kill -STOP "$SERVER"
	defer kill -CONT "$SERVER"
	echo >go
	wait_until test -e ended
	kill -CONT "$SERVER"
	wait_until metric_is xtop_sampling = 0
	wait_until metric_is xtop_lost_events_total -gt 10000
	get 200 '/cpu?format=folded'
	assert_eq "$(awk '/touch_pages / { sum += $NF } END { print sum + 0 }' out)" 300 "the number of samples"
}

run_tests "$@"
