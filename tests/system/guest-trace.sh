#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# perf xtop trace, system-wide on eight CPUs.
# builds: release
# shellcheck source=tests/lib/guest.sh
. "$(dirname "$0")/../lib/guest.sh"
# shellcheck source=tests/lib/tracers.sh
. "$(dirname "$0")/../lib/tracers.sh"

guest_needs --cpus 8 --append maxcpus=7 --program trace-cmd --program taskset --program perf

# An emulated CPU can be held up for long in the middle of a write.
trace() {
	run 0 perf-xtop trace --format json --settle 2 --buffer-size 512 "$@"
}

test_eight_cpus_merge_in_order_though_one_comes_online_late() {
	# shellcheck disable=SC2016
	trace -a -e sched:sched_switch,sched:sched_process_exec -- sh -c 'echo 1 >/sys/devices/system/cpu/cpu7/online
		for cpu in 7 6 5 4 3 2 1 0; do taskset -c $cpu /bin/echo & done >/dev/null; wait'
	assert_json out -s '(map(.ts) | . == sort) and (map(select(.fields.filename == "/bin/echo") | .cpu) | sort == [range(8)])
		and all(.comm != "<...>")'
	assert_eq "$(ls /sys/kernel/tracing/instances)" ""
}

test_idle_cpus_do_not_hold_the_output_up() {
	spawn perf-xtop trace -C 2,5 -e sched:sched_process_exec --buffer-size 64 >out
	wait_until grep -qsx 1 "/sys/kernel/tracing/instances/perf-xtop-$!-0/events/task/task_rename/enable"
	for cpu in 5 2; do
		wait_until eval "taskset -c 3 /bin/echo >/dev/null; taskset -c $cpu /bin/echo >/dev/null; grep -q '00$cpu.*/bin/echo' out"
	done
	kill $!
	wait $!
	assert_no_match out '\[00[^25]\]'
}

# shellcheck disable=SC2016
test_a_user_and_a_cgroup_limit_the_events() {
	local two_rounds='for round in 1 2; do : >rounds; until [ -s rounds ]; do sleep 0.1; done; done'

	mkdir /sys/fs/cgroup/traced
	spawn sh -c 'echo $$ >/sys/fs/cgroup/traced/cgroup.procs; exec as_user sh -c "while /bin/sleep 0.1; do echo; done"' >>rounds
	wait_until test -s rounds
	for target in "-u tester" "-G traced"; do
		# shellcheck disable=SC2086
		trace $target -e sched:sched_process_exec -- sh -c "$two_rounds; /bin/echo >/dev/null"
		assert_json out -s 'length > 0 and all(.fields.filename == "/bin/sleep")'
	done
}

test_a_killed_run_leaves_nothing_and_anothers_buffer_is_kept() {
	local instances=/sys/kernel/tracing/instances

	spawn setsid perf-xtop trace -a -e sched:sched_process_exec --buffer-size 64 >out
	wait_until grep -qsx 1 "$instances/perf-xtop-$!-0/events/task/task_rename/enable"
	kill -KILL -- -$!
	wait_until test ! -e "$instances/perf-xtop-$!-0"

	mkdir $instances/other
	defer rmdir $instances/other
	echo precious >$instances/other/trace_marker
	echo 0 >$instances/other/tracing_on
	if perf-xtop trace --instance other >out 2>err; then
		assert_match out 'precious$'
	else
		assert_match err 'will not map it'
	fi
	assert_match $instances/other/trace 'precious$'
}

test_a_recording_of_two_buffers_reads_as_in_trace_cmd() {
	trace-cmd record --file-version 6 -o t.dat -b 256 -e sched:sched_switch -B second -b 256 -e sched:sched_waking sleep 0.2 >/dev/null
	run 0 perf-xtop trace -i t.dat
	assert_match out '^second: .* sched_waking:'
	times='[0-9]+\] +[0-9.]+: [a-z_]+:'
	assert_match out "$times"
	assert_eq "$(grep -oE "$times" out)" "$(trace-cmd report -t -N t.dat | grep -oE "$times")"
}

test_the_function_tracer_gives_stacks_and_leaves_nothing_on() {
	tracing_state >before
	run 0 perf-xtop trace -l write_null -T --format folded --buffer-size 256 -- bash -c '/bin/echo >/dev/null; echo >/dev/null'
	assert_match out '^entry_SYSCALL_64[^ ]*;ksys_write;vfs_write;write_null 2$'
	run 1 perf-xtop trace -g no_such_function --buffer-size 64 -- true
	assert_match err "no function that can be traced matches 'no_such_function'"
	tracing_state | diff before -
}

test_the_probes_of_perf_probe_are_events() {
	perf probe -q 'write_null count=%dx:u64'
	perf probe -q -x "$WORKLOADS/stacks" "made:main=main%return \$retval:s32"
	defer perf probe -q -d '*:*'
	trace -T -e probe:write_null,made -- bash -c "echo abcd >/dev/null; $WORKLOADS/stacks --no-such-option 2>&-; true"
	assert_json out -s '(map(select(.event == "probe:write_null") | .fields.count) == [5])
		and any(.event == "made:main__return") and any(.stack // [] | index("vfs_write"))'
	run 0 perf-xtop top -e probe:write_null --format json -- bash -c 'echo >/dev/null; echo >/dev/null'
	assert_json out '.events[0] | .samples == 2 and .rows[0].sym == "write_null"'
}

run_tests "$@"
