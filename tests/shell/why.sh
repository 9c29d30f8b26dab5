#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# why, on programs whose stalls and causes are planted.
# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=tests/lib/own-mounts.sh
. "$(dirname "$0")/../lib/own-mounts.sh"
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/stalls.sh
. "$(dirname "$0")/../lib/stalls.sh"

# alone: it asserts the length of a stall
test_a_stall_is_found_and_its_cause_is_two_threads_away() {
	need_root "to trace wake-ups"
	run 0 "$XTOP" why --thread client --format json -- "$WORKLOADS/chains" 2 truth
	assert_json out '.total_ns > 1e9 and .total_ns == (.causes | map(.ns) | add)'
	assert_json out --slurpfile truth truth "$IN"'
		.stalls | map(select(.name == "client"))[0] |
		(.end_ns - .start_ns) == (.causes | map(.ns) | add) and
		.start_ns < $truth[0].sleep_ns and .end_ns > $truth[0].end_ns and
		(.causes | in_function("rebuild_index") > 65e6 and in_function("wait_for_replica") > 39e6 and
			in_function("wait_for_replica") < 60e6 and in_function("render_thumbnails") == 0) and
		(.causes[0] | .name == "compactor" and .via == ["client", "frontend"])'
	assert_json out '.stalls | all(.name == "client" or .name == "frontend")'
}

test_a_build_depends_on_its_long_pole() {
	need_root "to trace wake-ups"
	cp "$(command -v sleep)" pole
	cp pole beside
	printf '%s\n' 'all: long a b c' 'long: ; ./pole 0.6' 'a b c: ; ./beside 0.1' >Makefile
	run 0 "$XTOP" why --format json -- make -s -j2
	assert_json out '.total_ns == (.causes | map(.ns) | add) and
		(.causes[0] | .name == "pole" and .state == "sleep" and .ns > 599e6 and .via[0] == "make") and
		(.causes | any(.name == "beside") | not)'
}

test_many_small_jobs_are_added_up_by_name() {
	need_root "to trace wake-ups"
	cp "$(command -v sleep)" job
	run 0 "$XTOP" why -- sh -c 'for _ in $(seq 30); do ./job 0.05; done'
	assert_match <(grep -A1 'by the names of the threads' out) '^ +1[3-9][0-9]{2}\.[0-9] ms  job slept$'
}

# alone: it asserts sizes, and a fork waits in the kernel while another tracer starts or ends
test_nameless_callees_of_one_function_are_one_cause() {
	need_root "to trace wake-ups"
	cat >stripped.c <<-'EOF'
		void spin(void) { for (volatile int i = 0; i < 10000000; i++); }
		static void descend(int levels) { if (levels) descend(levels - 1); else spin(); }
		void work(int levels) { descend(levels); }
		int main(void) { for (int i = 0; i < 20; i++) work(i); }
	EOF
	cc -rdynamic -s -o stripped stripped.c
	run 0 "$XTOP" why -- ./stripped
	assert_eq "$(grep -c ' ran in work < main$' out)" 1 "the lines for work()"
}

test_each_kind_of_wake_up_is_followed() {
	local way

	need_root "to trace wake-ups"
	run 0 "$XTOP" why --thread handoffs --format json -- "$WORKLOADS/handoffs"
	jq -c '{health, causes: .causes | map(select(.name == "culprit") | {name, state, via, ns, stack: .stack | map(select(test("^before_")))})}' out >culprits
	for way in futex pipe unix tcp eventfd flock signal exit; do
		assert_json culprits --arg planted before_$way "$IN"'.causes |
			map(select(.name == "culprit" and .via == ["handoffs"] and .state == "running")) |
			in_function($planted) | . > 45e6 and . < 180e6'
	done
}

test_a_waker_outside_the_target_is_named_with_its_option() {
	need_root "to trace wake-ups"
	mkfifo ask answer
	cp "$(command -v bash)" outsider
	spawn ./outsider -c 'exec 3<>ask 4<>answer; read -r <&3; read -rt 0.3 <&3; echo >&4; read -r <&3'
	run 0 "$XTOP" why -- sh -c 'echo >ask; read -r line <answer'
	assert_match out " [0-9]{3,}\.[0-9] ms +sh .*woken by outsider \(tid $!\), which is not watched; use -a, or give -p a list that has $! too"
}

test_without_privileges_a_busy_stall_is_still_found() {
	need_root "to drop privileges"
	[ "$(cat /proc/sys/kernel/perf_event_paranoid)" -le 2 ] || skip "only root may profile here"
	cp "$XTOP" perf-xtop
	mkfifo -m 666 never
	run 0 "${AS_NOBODY[@]}" ./perf-xtop why --format json -- bash -c 'exec <>never
		naps() { for i in {1..20}; do read -rt 0.01; done; }
		naps; for ((end = ${EPOCHREALTIME/./} + 200000; ${EPOCHREALTIME/./} < end;)); do :; done; naps; :'
	assert_json out '.stalls[0] | .name == "bash" and .end_ns - .start_ns >= 2e8'
	assert_eq "$(grep -c 'wake-ups.*sudo perf xtop why' err)" 1 "the messages about wake-ups"
	assert_eq "$(grep -c 'sudo\|as root' err)" 1 "the messages about privileges"
}

# Thread 1 serves quickly, but once waits 80 ms on a futex for 2, which waits 50 ms for 3.
schedule_with_a_stall() {
	awk 'BEGIN {
		print 0, 0, 0, "switch 0 1"; print 1, 1, 0, "switch 0 2"; print 2, 2, 0, "switch 0 3"
		for (t = 100; t < 20000; t += 1000) {
			print t, 0, 1, "switch 1 0"; print t + 900, 1, 2, "wake 1"; print t + 901, 0, 0, "switch 0 1"
		}
		print 20090, 0, 1, "enter 202 4096 128"; print 20100, 0, 1, "switch 1 0"
		print 30100, 1, 2, "switch 1 0"
		print 80100, 2, 3, "wake 2"; print 80101, 1, 0, "switch 0 2"
		print 100100, 1, 2, "wake 1"; print 100101, 0, 0, "switch 0 1"
		print 100110, 0, 1, "leave"; print 100200, 0, 1, "switch 1 0"
	}'
}

test_a_stall_in_a_perf_data() {
	schedule_with_a_stall | "$TOOLS/gen-sched-data" perf.data
	run 0 "$XTOP" why -i perf.data --format json
	assert_json out '.stalls | length == 1 and (.[0] | .tid == 1 and
		(.causes[:2] | map([.tid, .ns, .via])) == [[3, 5e7, ["t1", "t2"]], [2, 29999000, ["t1"]]])'
}

test_a_recording_without_wake_ups_gets_the_line_that_would_do() {
	schedule_with_a_stall | grep -v wake | "$TOOLS/gen-sched-data" perf.data
	run 1 "$XTOP" why -i perf.data
	assert_match err 'has no wake-ups'
	assert_eq "$(grep -c 'record .*sched' err)" 1 "the lines of advice"
}

test_an_unknown_thread_gets_the_names_that_exist() {
	run 1 "$XTOP" why --thread nobody -- sleep 0.05
	assert_match err "no thread has the name or id 'nobody'"
	assert_match err 'Choose one of: sleep'
}

run_tests "$@"
