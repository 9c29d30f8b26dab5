#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: release asan
# shellcheck disable=SC2016
#
# perf xtop summary on programs that it starts or attaches to, and on perf's recordings of them.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/waits.sh
. "$ROOT/tests/lib/waits.sh"

first_cpu() {
	taskset -cp $$ | sed -E 's/.*: ([0-9]+).*/\1/'
}

has_thread() {
	grep -qsx "$2" /proc/"$1"/task/*/comm
}

is_asleep() {
	[ "$(cut -d' ' -f2,3 "/proc/$1/stat")" = '(sleep) S' ]
}

# alone: it compares times
test_each_thread_is_within_3_percent_of_its_own_figures() {
	need_root
	mark_stolen_time
	run 0 "$XTOP" summary --overhead none --format json -- "$WORKLOADS/waits" 3 truth
	assert_waits "$WAITS_ARE_RIGHT"
	assert_waits '.name == "burner" or near(.syscall_ns; $own.wall_ns)'
	assert_json out '.threads | map({(.name): .wakers[0].name}) | add |
		.waiter == "holder" and .receiver == "sender" and .napper == "[interrupt]"'
	assert_json out '.health.lost == 0 and (.sched_latency | .p50_ns > 0 and .p50_ns <= .p99_ns and .p99_ns <= .max_ns)'
	assert_no_match err .
}

# alone: it compares times
test_so_it_is_with_more_busy_threads_than_cpus() {
	need_root
	for _ in 1 2; do
		spawn taskset -c "$(first_cpu)" sh -c 'while :; do :; done'
	done
	mark_stolen_time
	run 0 "$XTOP" summary --format json -- taskset -c "$(first_cpu)" "$WORKLOADS/waits" 3 truth
	assert_waits "$WAITS_ARE_RIGHT"
	assert_json out '.threads[] | select(.name == "burner") | .sched_wait_ns > .total_ns / 2'
}

test_profiles_hold_the_function_that_waited() {
	need_root
	local kind function

	for kind in block:wait_for_lock io:wait_for_request syscall:nap sched:play; do
		function=${kind#*:}
		run 0 "$XTOP" summary --profile "${kind%:*}" --format json -- "$WORKLOADS/waits" 1 truth
		assert_json out --arg f "$function" --arg kind "${kind%:*}" '[.samples[] | select(.stack | index($f)).delay_ns] |
			add > (if $kind == "sched" then 0 else 3e8 end)'
	done
}

test_syscall_profile_counts_calls_that_never_block() {
	need_root
	run 0 "$XTOP" summary --profile syscall --format json -- "$WORKLOADS/ping-pong" 500
	assert_json out '[.samples[] | select(.stack | index("serve")).count] | add == 1000'
}

test_syscall_stacks_end_in_the_call_and_not_in_the_tracepoint() {
	need_root
	for mode in dwarf fp; do
		run 0 "$XTOP" summary --profile syscall --call-graph $mode --format json -- sleep 0.2
		assert_json out '.samples | max_by(.delay_ns).stack[0] | test("nanosleep")'
	done
}

test_thread_blocked_before_and_after_is_blocked_for_the_whole_run() {
	need_root
	spawn sleep 100
	local pid=$!
	wait_until is_asleep $pid
	run 0 "$XTOP" summary -p $pid --duration 0.3 --format json
	assert_json out '.duration_ns as $run | $run >= 3e8 and (.threads | length == 1 and
		(.[0] | .name == "sleep" and .total_ns == $run and .block_ns.sleep == $run and .syscall_ns == $run))'
	run 0 "$XTOP" summary -p $pid --duration 0.1 --profile syscall --format folded
	assert_match out 'libc_start_main.*nanosleep.* [0-9]{9}'
	is_asleep $pid
}

test_iterations_are_windows_that_do_not_overlap() {
	need_root
	run 0 "$XTOP" summary --iterations 3 -d 0.2 --format json -- sleep 100
	assert_json out -s 'length == 3 and (.[1:] | all(.threads[0].total_ns == .duration_ns)) and
		.[2].threads[0].block_ns.sleep > 0'
}

test_command_status_is_kept() {
	need_root
	run 7 "$XTOP" summary -- sh -c 'exit 7'
	assert_match out ' sh +[0-9]'
}

# alone: it compares times
test_without_tracefs_schedstat_and_kernel_stacks_do() {
	need_root
	mark_stolen_time
	run 0 unshare -m sh -c 'umount -qa -t tracefs,debugfs; mount -t tmpfs none /sys/kernel/tracing && exec "$@"' - \
		"$XTOP" summary --format json -- "$WORKLOADS/waits" 2 truth
	assert_match err 'wakers, time in syscalls.* are missing'
	assert_waits 'ran_as_told and .unknown_ns < .total_ns / 4'
	assert_json out '.threads[] | select(.name == "waiter") | .block_ns.lock > .total_ns / 4'
}

# alone: it compares times
test_in_a_pid_namespace_the_figures_and_wakers_are_right() {
	need_root
	mark_stolen_time
	run 0 unshare -pf --mount-proc "$XTOP" summary --overhead none --format json -- "$WORKLOADS/waits" 3 truth
	assert_waits "$WAITS_ARE_RIGHT"
	assert_json out '.threads | INDEX(.name) | .waiter.wakers[0].tid == .holder.tid and
		.receiver.wakers[0].name == "sender" and .napper.wakers[0].name == "[interrupt]"'
	assert_no_match err .
}

# alone: it compares times
test_in_a_pid_namespace_the_first_wake_up_of_a_sleeper_is_seen() {
	need_root
	mkfifo go
	run 0 unshare -pf --mount-proc sh -c 'cat go & until grep -q "(cat) S" /proc/$!/stat; do sleep 0.05; done
		"$XTOP" summary --format json -p $! -- sh -c "sleep 0.3; : >go; sleep 1"'
	assert_json out '.threads | length == 1 and (.[0] | .tid == 2 and .unknown_ns < .total_ns / 10 and
		(.wakers[0] | .name == "[other threads]" and .blocked_ns > 2e8))'
}

# alone: it compares times
test_with_a_read_only_tracefs_it_does_without_wake_ups() {
	need_root
	mark_stolen_time
	run 0 unshare -m sh -c 'mount -t tracefs nodev /sys/kernel/tracing; mount -o remount,bind,ro /sys/kernel/tracing &&
		exec "$XTOP" summary --format json -- "$WORKLOADS/waits" 2 truth'
	assert_match err 'wake-ups are not seen'
	assert_waits 'ran_as_told and .unknown_ns < .total_ns / 4'
	assert_json out '.threads | length == 8 and any(.block_ns.net > .total_ns / 4)'
}

test_pprof_has_names_and_lines_after_the_program_has_gone() {
	need_root
	need_command go
	cp "$WORKLOADS/waits" .
	run 0 "$XTOP" summary --profile block --format pprof -o block.gz -- ./waits 1 truth
	rm waits
	HOME=$PWD run 0 go tool pprof -top -lines -tagfocus=name=waiter block.gz
	assert_match out 'wait_for_lock .*waits\.c:[0-9]+'
}

test_events_lost_while_it_is_stopped_are_counted_and_unknown() {
	need_root
	spawn "$XTOP" summary -m 16 --format json -o out -- "$WORKLOADS/ping-pong" 100000000 4000
	local xtop=$!
	defer pkill -KILL -P $xtop
	wait_until pgrep -P $xtop -x ping-pong
	kill -STOP $xtop
	sleep 1
	kill -CONT $xtop
	sleep 0.5
	kill -INT $xtop
	wait $xtop
	assert_json out '.health.lost > 0 and (.threads | length == 2 and all(.unknown_ns > 0))'
}

# alone: it compares times
test_thread_that_exits_behind_a_full_ring_is_not_taken_to_have_run() {
	need_root
	mkfifo go
	spawn "$XTOP" summary -m 4 --format json -o out -- taskset -c "$(first_cpu)" bash -c \
		': >ready; read -r <go; for _ in {1..500}; do : >/dev/null; done; read -r -t 1 <>go; : >finished'
	local xtop=$!
	defer pkill -KILL -P $xtop
	wait_until test -e ready
	kill -STOP $xtop
	echo >go
	wait_until test -e finished
	kill -CONT $xtop
	wait $xtop
	assert_json out '.health.lost > 0 and (.threads[0] | .unknown_ns > 1e9 and .exec_ns < 5e8)'
}

# alone: it compares times
test_without_wake_ups_one_long_wait_before_the_exit_is_blocked_time() {
	need_root
	run 0 unshare -pf --mount-proc "$XTOP" summary --format json -- sleep 1.5
	assert_json out '.threads[0].block_ns.sleep > 5e8'
}

# alone: it compares times
test_without_privileges_it_says_what_is_missing() {
	need_root "to drop its privileges"
	[ "$(cat /proc/sys/kernel/perf_event_paranoid)" -le 2 ] || skip "users may not use perf events"
	cp "$XTOP" "$WORKLOADS/waits" . && chmod 777 .
	mark_stolen_time
	run 0 "${AS_NOBODY[@]}" ./perf-xtop summary --format json -- ./waits 2 truth
	assert_match err 'are missing.*run as root'
	assert_waits 'ran_as_told and .unknown_ns < .total_ns / 4'
	assert_json out '.threads[] | select(.name == "napper") | (.block_ns | add) > .total_ns / 4'
}

# alone: it compares times
test_perf_recording_of_one_command_has_the_right_run_time() {
	need_root
	need_command perf
	mark_stolen_time
	unshare -m perf record -q -N -o perf.data -e sched:sched_switch --switch-events --call-graph dwarf,2048 -m 8M -- \
		"$WORKLOADS/waits" 2 truth
	run 0 "$XTOP" summary -i perf.data --format json
	assert_waits 'ran_as_told and near(.total_ns; $own.wall_ns) and (.block_ns | add) == 0'
	assert_json out '.threads | length == 8'
	run 0 "$XTOP" summary -i perf.data --profile block --format folded
	assert_match out 'wait_for_lock.* [0-9]{9}'
}

test_perf_recording_of_a_running_process_lists_a_thread_that_never_ran() {
	need_root
	need_command perf
	spawn "$WORKLOADS/waits" 100 truth
	local pid=$!
	wait_until has_thread $pid receiver
	perf record -q -N -o perf.data -e cs -c 1 -g --switch-events -p $pid -- sleep 1
	run 0 "$XTOP" summary -i perf.data --format json
	assert_json out '.threads | length == 8 and all(.total_ns > 0)'
	run 0 "$XTOP" summary -i perf.data --profile block --format folded
	assert_match out 'do_futex'
}

run_tests "$@"
