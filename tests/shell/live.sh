#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: release asan tsan
#
# Live runs count every event once, and end when and as they should.
# shellcheck disable=SC2016 # jq and the inner shells expand their own variables

# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/live.sh
. "$ROOT/tests/lib/live.sh"

test_a_command_is_counted_exactly() {
	run 0 "$XTOP" "${EACH_FAULT[@]}" -- "$FAULTS" now 5000
	assert_eq "$(touches '.comm == "faults" and .dso == "faults"')" 5000
	assert_healthy
}

test_attaches_while_threads_come_and_go() {
	for _ in 1 2 3 4 5; do
		start_faults churn 10
		run 0 "$XTOP" "${EACH_FAULT[@]}" -p "$pid" -- "${RELEASE[@]}"
		assert_eq "$(touches)" 2000
		assert_healthy
	done
}

test_a_thread_and_a_child_started_after_attaching_are_counted() {
	start_faults later 300
	run 0 "$XTOP" "${EACH_FAULT[@]}" -p "$pid" -- "${RELEASE[@]}"
	assert_eq "$(touches '.comm == "late-thread"')" 300
	assert_eq "$(touches '.comm == "late-child"')" 300
}

test_the_exit_of_the_target_ends_the_run_and_is_announced() {
	spawn "$STACKS" 1 2 >/dev/null
	run 0 timeout 60 "$XTOP" --format json -p $!
	assert_match err 'has exited'
	assert_json out '.events[0].rows | any(.dso == "stacks" and (.sym | startswith("step_")))'
}

test_a_stopped_profiler_counts_the_loss_and_keeps_the_rest() {
	run 0 "$XTOP" "${EACH_FAULT[@]}" -m 64 -- taskset -c "$(this_cpu)" sh -c \
		'"$0" now 700; kill -STOP $PPID; cp "$0" stopped; ./stopped now 30000; kill -CONT $PPID' "$FAULTS"
	assert_eq "$(touches '.comm == "faults"')" 700
	# The exec and the maps came while the ring for samples was filling up, and are intact.
	[ "$(touches '.comm == "stopped"')" -gt 3000 ]
	assert_json out --argjson kept "$(touches '.comm == "stopped"')" \
		'.health | .dropped == 0 and .lost + $kept >= 30000 and .lost + $kept < 31000'
	assert_match err 'a ring overflowed; give -m more'
}

test_names_are_read_again_after_their_records_were_lost() {
	cat >script <<-'EOF'
		kill -STOP $PPID
		for ((i = 0; i < 30000; i++)); do printf flood >/proc/self/comm; done
		"$FAULTS" later 25 >ready &
		until grep -qs ready ready; do sleep 0.05; done
		kill -CONT $PPID
		until grep -q '"lost":[1-9]' out; do sleep 0.05; done
		kill -USR1 $!
		wait
	EOF
	run 0 timeout 60 "$XTOP" "${EACH_FAULT[@]}" --iterations 1000 -d 0.1 -- taskset -c "$(this_cpu)" bash script
	assert_match err 'records of tasks and maps were lost'
	assert_eq "$(touches '.dso == "faults"')" 50
}

# alone: xtop must keep up
test_deep_stacks_at_a_high_rate_lose_nothing() {
	local stacks=auto

	# Under a sanitizer, unwinding is too slow for this rate.
	[[ $(ldd "$XTOP") != *lib[at]san* ]] || stacks=fp
	run 0 "$XTOP" --format json --call-graph $stacks -F 20000 -- "$STACKS" 1 1
	assert_healthy
	assert_json out '.events[0] | .samples > 200 and .period * 0.9 < ([.rows[].children_period] | max)'
}

test_stop_signals_give_a_whole_result_and_leave_an_attached_target_running() {
	local signal

	start_faults later 1
	for signal in INT TERM; do
		run 0 timeout 60 "$XTOP" --format json -p "$pid" -- sh -c "kill -$signal \$PPID; exec sleep 100"
		assert_json out '.events | length == 1'
		kill -0 "$pid"
	done
}

test_a_signal_to_stock_perf_ends_the_run_with_a_whole_result() {
	need_command perf
	spawn perf xtop --format json -o result -- sh -c 'touch started; exec sleep 60'
	wait_until test -e started
	kill -TERM $!
	wait_until test -e result
	assert_json result '.events | length == 1'
}

test_closed_standard_descriptors_are_not_reused() {
	"$XTOP" --format json -o result -- sh -c \
		'[ ! -e /proc/$$/fd/0 ] && exec readlink /proc/$PPID/fd/[012] >links' <&- >&- 2>&-
	assert_eq "$(sort -u links)" /dev/null
	assert_json result '.events | length == 1'
}

test_each_interval_counts_the_samples_that_its_rows_hold() {
	run 0 "$XTOP" -F 20000 -m 16 --iterations 4 -d 0.1 -E 1 -- "$STACKS" 1 1
	awk '/^# command/ { print $4 }' out >headers
	awk '/^# Samples:/ { print $3 }' out | diff headers -
}

run_tests "$@"
