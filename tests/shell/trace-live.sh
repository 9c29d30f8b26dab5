#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# perf xtop trace on its own children, in a mount namespace of its own.
if [ "$(id -u)" = 0 ] && [ -z "${XTOP_OWN_MOUNTS-}" ]; then
	XTOP_OWN_MOUNTS=1 exec unshare -m "$0" "$@"
fi
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"

TRACING=/sys/kernel/tracing

need_tracefs() {
	need_root "for tracefs"
	[ -d $TRACING/instances ] || mount -t tracefs nodev $TRACING || skip "needs tracefs"
}

has_instance() {
	compgen -G "$TRACING/instances/perf-xtop-$1-*" >/dev/null
}

is_tracing() {
	grep -qsx "$2" "$TRACING/instances/perf-xtop-$1-0/set_event_pid" && grep -qx 1 "$TRACING/instances/perf-xtop-$1-0/tracing_on"
}

top_level_settings() {
	(cd $TRACING && cat tracing_on trace_clock set_event set_event_pid trace_options buffer_size_kb current_tracer)
}

# Traces a new sleeper, whose id is $target, and leaves xtop's in $tracer.
attach() {
	spawn sleep 100
	target=$!
	spawn env --default-signal=QUIT perf-xtop trace -e sched:sched_process_exit -p $target --format json >out 2>err
	tracer=$!
	wait_until is_tracing $tracer $target
}

test_short_lived_children_keep_their_names() {
	need_tracefs
	before=$(top_level_settings)
	cp /bin/true brief
	run 3 perf-xtop trace -e 'sched:sched_process_ex*,sys_enter_exit_group' --format json -- \
		bash -c 'for i in {1..200}; do ./brief; done; exit 3'
	assert_json out -s '(map(.ts) | . == sort) and (map(.event) | unique | length == 3) and
		(map(select(.event == "syscalls:sys_enter_exit_group") | .comm) == [range(200) | "brief"] + ["bash"])'
	assert_eq "$(top_level_settings)" "$before"
}

test_the_kernel_applies_the_filter() {
	need_tracefs
	run 0 perf-xtop trace -e sched:sched_process_exec --filter 'filename ~ "*/false"' -- sh -c '/bin/true; /bin/false; :'
	assert_eq "$(wc -l <out)" 1
	assert_match out '^ +false-[0-9]+ +\[[0-9]{3}\] +[0-9]+\.[0-9]{9}: sched_process_exec: +filename=/bin/false '
	run 1 perf-xtop trace -e sched:sched_process_exec --filter 'nosuch == 1' -- touch ran
	assert_match err 'refuses the filter .* Field not found'
	run 129 perf-xtop trace -e sched:sched_process_exec --filter '' -- touch ran
	assert_match err 'filter is empty'
	run 1 perf-xtop trace -e nosuch -- touch ran
	[ ! -e ran ]
}

test_each_kind_of_end_removes_the_instance() {
	need_tracefs
	for signal in INT TERM HUP QUIT USR1; do
		attach
		kill -$signal $tracer
		wait $tracer
		kill -0 $target
		! has_instance $tracer || fail "left after SIG$signal"
	done
	attach
	kill $target
	wait $tracer
	assert_json out ".pid == $target and .comm == \"sleep\""
	! has_instance $tracer || fail "left after the target's exit"

	spawn perf-xtop trace -e raw_syscalls -o /dev/full -- sleep 100 2>err
	wait $! || assert_eq $? 1
	! has_instance $! || fail "left after a write error"
}

keeper_of() {
	pgrep -x -P "$1" ftrace-keeper
}

test_a_killed_runs_instance_goes_at_once() {
	need_tracefs
	spawn sleep 100
	target=$!
	for command in 'trace -e sched:sched_process_exit' summary 'serve --listen 127.0.0.1:0'; do
		# shellcheck disable=SC2086
		spawn setsid perf-xtop $command -p $target >out 2>err
		tracer=$!
		wait_until has_instance $tracer
		keeper=$(keeper_of $tracer)
		kill -KILL -- -$tracer
		wait_until eval "! has_instance $tracer"
		wait_until eval "! grep -qs '^State:.[^ZX]' /proc/$keeper/status"
	done
}

test_a_busy_instances_events_go_off_and_it_goes_later() {
	need_tracefs
	attach
	instance=$TRACING/instances/perf-xtop-$tracer-0
	assert_match "$instance/set_event" sched_process_exit
	exec {looker}<"$instance/trace_clock"
	kill -KILL $tracer
	wait_until eval "! grep -q . $instance/set_event"
	has_instance $tracer
	exec {looker}<&-
	wait_until eval "! has_instance $tracer"
}

test_the_keeper_is_no_instance_holds_nothing_and_ends_with_the_run() {
	need_tracefs
	attach
	keeper=$(keeper_of $tracer)
	assert_eq "$(ls "/proc/$keeper/fd")" 0
	assert_eq "$(tr -d '\0' <"/proc/$keeper/cmdline")" ftrace-keeper
	assert_eq "$(<"$TRACING/instances/perf-xtop-$tracer-0/set_event_pid")" $target
	run 1 perf-xtop pids --parent $tracer perf-xtop "$XTOP"
	kill $tracer
	wait $tracer
	[ ! -e "/proc/$keeper" ] || fail "the keeper is left"
}

test_the_next_run_clears_an_abandoned_instance_and_no_running_one() {
	need_tracefs
	attach
	running=$tracer
	attach
	kill -KILL "$(keeper_of $tracer)" $tracer
	wait $tracer || true
	wait_until eval "! is_tracing $tracer $target"
	# In there, neither run's pid is alive.
	run 0 unshare -pf --mount-proc perf-xtop trace -e sched:sched_process_exit -- true
	! has_instance $tracer || fail "the killed run's instance is left"
	assert_match "$TRACING/instances/perf-xtop-$running-0/set_event" sched_process_exit
	kill $running
	wait $running
}

test_anothers_buffer_is_consumed_only_when_asked() {
	need_tracefs
	instance=$TRACING/instances/xtop-test-$$
	mkdir "$instance"
	defer rmdir "$instance"
	echo precious >"$instance/trace_marker"
	run 1 perf-xtop trace --instance "$instance" --duration 0.1
	assert_match err 'still recording'
	assert_match err 'Add --consume'
	echo 0 >"$instance/tracing_on"
	perf-xtop trace --instance xtop-test-$$ -e print --filter 'ip == 1' >out 2>err || assert_match err 'will not map'
	assert_eq "$(cat out)" ''
	assert_match "$instance/trace" 'precious$'
	run 129 perf-xtop trace --instance xtop-test-$$ -- true
	run 129 perf-xtop trace --consume -e sched -- true
	run 0 perf-xtop trace --instance xtop-test-$$ --consume --duration 0.1
	assert_match out 'precious$'
	assert_no_match "$instance/trace" precious
}

# overflowed_instance OVERWRITE: makes $instance, stopped after 3000 marks on one CPU that do not all fit.
overflowed_instance() {
	instance=$TRACING/instances/xtop-test-$$
	mkdir "$instance"
	defer rmdir "$instance"
	taskset -pc 0 $BASHPID >/dev/null
	echo 16 >"$instance/buffer_size_kb"
	echo "$1" >"$instance/options/overwrite"
	for i in {1..3000}; do echo "$i" || true; done >"$instance/trace_marker" 2>/dev/null
	echo 0 >"$instance/tracing_on"
}

check_a_stopped_buffer_reads_as_if_consumed() {
	need_tracefs
	printf '6.10\n%s\n' "$(uname -r)" | sort -CV || skip "needs Linux 6.10, to map a ring"
	overflowed_instance "$1"
	before=$(<"$instance/trace")
	run 0 perf-xtop trace --instance "$instance" --format json
	mv out copied
	assert_match err "$((3000 - $(grep -c tracing_mark_write <<<"$before"))) events that the kernel lost"
	assert_eq "$(<"$instance/trace")" "$before"
	run 0 perf-xtop trace --instance "$instance" --format json --consume --duration 0.1
	assert_eq "$(<copied)" "$(<out)"

	echo 1 >"$instance/tracing_on"
	echo more >"$instance/trace_marker"
	echo 0 >"$instance/tracing_on"
	run 1 perf-xtop trace --instance "$instance"
	assert_match err 'taken some of them already'
}

test_a_stopped_buffer_that_wrapped_is_read_and_kept() {
	check_a_stopped_buffer_reads_as_if_consumed 1
}

test_a_stopped_buffer_that_filled_is_read_and_kept() {
	check_a_stopped_buffer_reads_as_if_consumed 0
}

test_events_and_losses_add_up_after_an_overflow() {
	need_tracefs
	# shellcheck disable=SC2016
	run 0 perf-xtop trace -e syscalls:sys_enter_write --buffer-size 16 --format json -- \
		sh -c 'kill -STOP $PPID; dd if=/dev/zero of=/dev/null bs=1 count=20000 status=none; kill -CONT $PPID'
	# Up to three of those lost are the events that xtop adds to learn names.
	assert_json out -s 'any(.event == "xtop:lost") and (map(if .event == "xtop:lost" then .fields.count else 1 end) | add | . >= 20000 and . <= 20003)'
	assert_match err 'events that the kernel lost'
}

test_an_existing_instance_is_followed_and_left_as_it_is() {
	need_tracefs
	instance=$TRACING/instances/xtop-test-$$
	mkdir "$instance"
	defer rmdir "$instance"
	echo before >"$instance/trace_marker"
	spawn perf-xtop trace --instance xtop-test-$$ --consume >out
	wait_until grep -q 'print: .*before$' out
	echo after >"$instance/trace_marker"
	wait_until grep -q 'print: .*tracing_mark_write: after$' out
	kill $!
	wait $!
	assert_eq "$(cat "$instance/tracing_on")" 1

	for i in {1..500}; do echo "$i" >"$instance/trace_marker"; done
	run 0 "$TOOLS/raw-iterate" --plugin "$BUILD/plugins/sorted-raw.so" --stop 10 --quiet $TRACING xtop-test-$$
	assert_eq "$(cat out)" 500
	run 1 perf-xtop trace --instance xtop-test-none
}

test_without_tracefs_or_privileges_it_says_what_to_do() {
	need_tracefs
	mkdir bin
	cp -r "$XTOP" "$BUILD/plugins" bin
	run 1 "${AS_NOBODY[@]}" bin/perf-xtop trace -e sched -- true
	assert_match err 'Run as root'
	assert_no_match err 'mount -t'
	run 1 unshare -m sh -c 'umount -a -t tracefs,debugfs; mount -t tmpfs none /sys/kernel && perf-xtop trace -e sched -- true'
	assert_match err 'mount -t tracefs'
}

test_in_a_pid_namespace_a_command_and_its_children_are_traced_alone() {
	need_tracefs
	spawn sh -c 'while :; do sleep 0.01; done'
	run 3 unshare -pf --mount-proc perf-xtop trace -e sched:sched_process_exec --format json -- \
		sh -c '/bin/true; /bin/sleep 0.2; exit 3'
	assert_json out -s 'map(.comm) == ["sh", "true", "sleep"]'
	assert_match err "ids .* are the host's"
}

test_in_a_pid_namespace_a_sleeping_process_is_attached_to() {
	need_tracefs
	# The sleeper is 2 in there, and no child of xtop.
	spawn unshare -pf --kill-child --mount-proc sh -c 'sleep 100 &
		perf-xtop trace -e sched:sched_process_exit --format json -p $!' >out 2>err
	tracer=$!
	wait_until grep -q "ids .* are the host's" err
	target=$(pgrep -x -P "$(pgrep -P $tracer)" sleep)
	kill "$target"
	wait $tracer
	assert_json out -s "map([.pid, .comm]) == [[$target, \"sleep\"]]"
}

test_root_needs_no_mount_and_leaves_none() {
	need_tracefs
	run 0 unshare -m sh -c 'umount -a -t tracefs,debugfs; perf-xtop trace -e sched_process_exit -- true && cat /proc/mounts'
	assert_match out sched_process_exit
	assert_no_match out tracefs
}

test_iterating_over_a_folder_leaves_no_mount() {
	need_tracefs
	"$TOOLS/gen-ftrace" --folder --events 10 dir >/dev/null
	# shellcheck disable=SC2016
	run 0 unshare -m sh -c 'umount -a -t tracefs,debugfs; "$TOOLS/raw-iterate" dir &&
		"$TOOLS/raw-iterate" --plugin "$BUILD/plugins/sorted-raw.so" dir && cat /proc/mounts'
	assert_no_match out tracefs
}

test_a_lack_of_descriptors_is_called_that() {
	need_tracefs
	for limit in $(seq 8 16); do
		(ulimit -n "$limit" && exec "$XTOP" trace -e sched:sched_process_exit -- true) >out 2>err ||
			assert_match err 'ulimit -n'
	done
}

run_tests "$@"
