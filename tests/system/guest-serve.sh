#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: release
#
# perf xtop serve on a whole machine, as the manual's systemd unit runs it.

# shellcheck source=tests/lib/guest.sh
. "$(dirname "$0")/../lib/guest.sh"
# shellcheck source=tests/lib/serve.sh
. "$ROOT/tests/lib/serve.sh"

in_guest || guest_needs --cpus 2 --module tcp_diag --program curl --file "$(gcc -print-file-name=libmicrohttpd.so.12 | xargs realpath -s)"

test_the_whole_machine_is_served_by_default() {
	spawn "$WORKLOADS/waits" 300 truth
	serve -F 99 --waits io,block,sched
	wait_until shows '/cpu?format=folded&name=burner' burn_cpu
	wait_until shows '/block?format=folded&name=waiter&seconds=1' futex
	shows /metrics 'process="waits",state="lock"\} [0-9.]*[1-9]'
	assert_eq "$(grep -c 'process="kworker.*state="running"' out)" 1 "the number of kworker series"
	get 404 /syscall
	as_user curl -s "$URL/cpu" >out
	assert_match out 'with --token-file'
	stop_server
	assert_eq "$(ls /sys/kernel/tracing/instances)" "" "what is left in tracefs"
}

is_traced_again() {
	get 200 '/threads?format=json&seconds=1'
	jq -e '.health.coverage > 0.5 and any(.threads[]; .name == "napper" and .switches > 1)' out >/dev/null
}

test_a_whole_machine_is_shed_under_a_flood_and_traced_again() {
	local flood

	spawn "$WORKLOADS/flood" switches >pid
	flood=$!
	serve -F 99 --waits threads --overhead 5
	wait_until test -s pid
	kill -USR1 $flood
	wait_until shows /metrics '^xtop_shed_seconds_total [1-9]'
	kill -USR1 $flood
	wait_until is_traced_again
	get 200 '/threads?format=json'
	assert_json out '.threads | all(.total_ns == .exec_ns + .sched_wait_ns + .unknown_ns + (.block_ns | add))'
	stop_server
	assert_eq "$(ls /sys/kernel/tracing/instances)" "" "what is left in tracefs"
}

set_modprobe() {
	echo "$1" >/proc/sys/kernel/modprobe
}

test_it_needs_a_token_if_the_kernel_cannot_name_a_client() {
	rmmod tcp_diag
	defer modprobe tcp_diag
	defer set_modprobe "$(cat /proc/sys/kernel/modprobe)"
	set_modprobe ""
	echo '[{"ph":"X","name":"s","pid":1,"tid":1,"ts":0,"dur":1}]' >trace.json
	run 1 "$XTOP" serve -i trace.json --listen 127.0.0.1:0
	assert_match err 'modprobe tcp_diag.*--token-file'
	write_token
	serve -i trace.json --token-file token
	get 200 /slices -u any:s3cret
	stop_server
}

run_tests "$@"
