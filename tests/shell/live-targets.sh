#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: release asan
#
# The targets that are sets of tasks, and the life of a command. System-wide targets
# are tested in the guest.
# shellcheck disable=SC2016 # jq and the inner shells expand their own variables

# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/live.sh
. "$ROOT/tests/lib/live.sh"

has_gone() {
	! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

# Past the descriptor limit root watches whole CPUs, and that is for the guest.
become_unprivileged() {
	AS_USER=()
	[ "$(id -u)" != 0 ] || AS_USER=("${AS_NOBODY[@]}")
}

test_several_processes_are_watched_until_the_last_exits() {
	local first

	start_faults later 100
	first=$pid
	start_faults later 20
	run 0 "$XTOP" "${EACH_FAULT[@]}" -p "$first,$pid,$first" -- sh -c \
		"kill -USR1 $first; tail -s 0.05 --pid $first -f /dev/null; kill -USR1 $pid; exec sleep 100"
	assert_eq "$(touches)" 240
}

test_only_the_named_threads_are_sampled() {
	local tasks

	start_faults crowd 7
	tasks=("/proc/$pid/task"/*)
	mapfile -t tasks < <(printf '%s\n' "${tasks[@]##*/}" | grep -vx "$pid")
	run 0 timeout 60 "$XTOP" "${EACH_FAULT[@]}" -t "${tasks[3]},${tasks[50]}" -- "${RELEASE[@]}"
	assert_eq "$(touches '.comm == "crowd"')" 14
}

test_no_inherit_leaves_new_tasks_out() {
	start_faults later 50
	run 0 "$XTOP" "${EACH_FAULT[@]}" --no-inherit -p "$pid" -- "${RELEASE[@]}"
	assert_eq "$(touches)" 0
}

test_the_soft_descriptor_limit_is_raised() {
	start_faults crowd 3
	run 0 prlimit --nofile=32: "$XTOP" "${EACH_FAULT[@]}" -p "$pid" -- "${RELEASE[@]}"
	assert_eq "$(touches)" 600
}

test_the_hard_descriptor_limit_is_named() {
	become_unprivileged
	start_faults crowd 3 "${AS_USER[@]}"
	refused 1 'descriptor limit is 32' 'ulimit -n' prlimit --nofile=32 "${AS_USER[@]}" "$XTOP" -e cpu-clock:u -p "$pid"
}

test_one_descriptor_for_each_thread_and_cpu_will_do_as_in_perf() {
	local limit=$((201 * $(getconf _NPROCESSORS_CONF) + 64))

	become_unprivileged
	start_faults crowd 3 "${AS_USER[@]}"
	run 0 prlimit --nofile=$limit "${AS_USER[@]}" "$XTOP" summary -p "$pid" --duration 0.1 --format json
	assert_json out '.threads | length == 201'
	run 0 prlimit --nofile=$limit "${AS_USER[@]}" "$XTOP" "${EACH_FAULT[@]}" -p "$pid" -- "${RELEASE[@]}"
	assert_eq "$(touches '.comm == "crowd" and .dso == "faults"')" 600
	assert_healthy
}

test_the_command_keeps_its_limits_descriptors_and_signals() {
	local show='ulimit -Sn; ulimit -Sl; ls /proc/self/fd; exec grep -E "^Sig(Blk|Ign)" /proc/self/status'

	need_command perf
	prlimit --nofile=100: --memlock=65536: bash -c "$show" >expected
	run 0 prlimit --nofile=100: --memlock=65536: perf xtop -o result -- bash -c "$show"
	diff expected out
}

test_the_status_is_the_commands_own() {
	run 7 "$XTOP" --format json -- sh -c 'exit 7'
	assert_json out '.events | length == 1'
	run 138 "$XTOP" --format json -- sh -c 'kill -USR1 $$'
	run 5 env --ignore-signal=CHLD "$XTOP" --format json -- sh -c 'exit 5'
}

test_a_command_that_outlasts_the_run_is_ended_with_its_children() {
	run 0 "$XTOP" --format json -- sh -c 'sleep 100 & echo $$ $! >pids; kill -INT $PPID; wait'
	read -r shell child <pids
	has_gone "$shell"
	wait_until has_gone "$child"
}

test_the_duration_ends_the_run() {
	start_faults later 1
	run 0 timeout 60 "$XTOP" --format json --duration 0.2 -p "$pid"
	assert_json out '.events[0].samples == 0'
	kill -0 "$pid"
	run 0 timeout 60 "$XTOP" --format json --duration 200ms -- sleep 100
}

test_stdio_without_input_prints_one_report() {
	run 0 "$XTOP" --stdio -d 0.1 -- "$STACKS" 1 1 </dev/null
	assert_eq "$(grep -c Overhead out)" 1
}

test_a_command_that_cannot_run_is_reported() {
	refused 1 "cannot run 'no-such-program'" PATH "$XTOP" -- no-such-program
	touch plain
	refused 1 'Permission denied' execute "$XTOP" -- ./plain
}

test_the_command_does_not_run_if_the_events_fail() {
	run 1 "$XTOP" -e no-such-event -- touch ran
	[ ! -e ran ]
}

test_a_missing_task_is_named() {
	refused 1 'pid 4194305 is not running' 'perf xtop pids' "$XTOP" -p 4194305
	refused 1 'tid 4194305 is not running' 'ps -eL' "$XTOP" -t 4194305
}

test_wrong_usage_of_targets() {
	local list

	for list in '' 0 -5 12x 1,,2 '1,' 99999999999; do
		refused 129 'not a list of process ids' '-p 412,413' "$XTOP" -p "$list"
	done
	refused 129 '-p and -t name different targets' 'only one' "$XTOP" -p $$ -t $$
	refused 129 'not a list of CPUs' '-C 0,2-5' "$XTOP" -p $$ -C 3-1
}

test_the_proc_of_another_pid_namespace_is_refused() {
	local command

	need_root "for a pid namespace"
	for command in top summary 'trace -e sched' 'serve --listen 127.0.0.1:0'; do
		# shellcheck disable=SC2086
		run 1 env ASAN_OPTIONS=detect_leaks=0 unshare -pfm "$XTOP" $command -- touch ran
		assert_match err '/proc does not show the processes of this pid namespace'
	done
	[ ! -e ran ]
	run 1 env ASAN_OPTIONS=detect_leaks=0 unshare -pf "$XTOP" memory -p 1
	assert_match err '/proc does not show'
}

run_tests "$@"
