#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: release asan
#
# The kinds of event, the options that say how to sample them, and the kernel's refusals.
# shellcheck disable=SC2016 # jq and the inner shells expand their own variables

# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/live.sh
. "$ROOT/tests/lib/live.sh"

MADVISE=syscalls:sys_enter_madvise

with_tracefs() {
	unshare -m sh -c 'mountpoint -q /sys/kernel/tracing || mount -t tracefs nodev /sys/kernel/tracing; exec "$@"' sh "$@"
}

without_tracefs() {
	unshare -m sh -c 'umount -a -l -t tracefs,debugfs; exec "$@"' sh "$@"
}

test_the_default_is_cycles_or_else_cpu_clock() {
	run 0 "$XTOP" --format json -- "$FAULTS" now 50000
	assert_json out '.events | length == 1 and (.[0] | (.name | test("^(cycles|cpu-clock)(:u)?$")) and .samples > 0)'
}

test_several_events_keep_their_own_samples_and_periods() {
	run 0 "$XTOP" --format json -c 100 -e 'minor-faults/period=1,name=each/u,page-faults:u' -e major-faults \
		-- taskset -c "$(this_cpu)" "$FAULTS" now 5000
	assert_json out '[.events[].name] == ["each", "page-faults:u", "major-faults"]'
	assert_json out '[.events[].rows[] | select(.sym == "touch_pages") | [.samples, .period]] == [[5000, 5000], [50, 5000]]'
}

test_modifiers_split_user_from_kernel() {
	need_root "to see into the kernel"
	run 0 "$XTOP" --format json --sort dso -e cpu-clock:u,cpu-clock:k -- "$FAULTS" now 200000
	assert_json out '.events[0].rows | length > 0 and all(.dso != "[kernel.kallsyms]")'
	assert_json out '.events[1].rows | .[0].dso == "[kernel.kallsyms]" and all(.dso != "faults")'
}

test_the_frequency_sets_the_period() {
	run 0 "$XTOP" --format json -e cpu-clock -F 1k -- "$FAULTS" now 100000
	assert_json out '.events[0] | .samples > 0 and .period >= .samples * 1000000 and .period % 1000000 == 0'
}

test_a_frequency_over_the_limit_is_lowered_with_a_warning() {
	run 0 "$XTOP" --format json -F 1000M -- true
	assert_match err 'the most that kernel.perf_event_max_sample_rate allows'
}

test_hardware_events_are_sampled_or_refused_with_a_way_out() {
	local event

	for event in instructions:u cycles:ppp L1-dcache-load-misses r3c; do
		if "$XTOP" --format json -e $event -- true >out 2>err; then
			assert_json out --arg name $event '.events[0].name | startswith($name)'
		else
			assert_match err "cannot sample the event '$event'"
			assert_match err 'cpu-clock|without the modifier p'
			assert_match err 'cpu-clock|\((Invalid argument|Operation not supported)\)'
		fi
	done
}

test_an_event_of_a_sysfs_pmu() {
	run 0 "$XTOP" --format json -e 'software/config=2,period=1/u' -- "$FAULTS" now 400
	assert_eq "$(touches '.dso == "faults"')" 400
}

test_tracepoints_with_wildcards_and_filters() {
	need_root "to see into the kernel"
	run 0 with_tracefs "$XTOP" --format json -e 'syscalls:sys_e*[rt]_madvise' --filter 'common_pid > 0' \
		-e $MADVISE --filter 'behavior == 4' -e $MADVISE --filter 'behavior != 4' -- "$FAULTS" now 900
	assert_json out --arg name $MADVISE '.events[0].name == $name and [.events[].samples] == [900, 900, 900, 0]'
}

test_loss_that_is_still_pending_at_the_end_is_exact() {
	need_root "to see into the kernel"
	run 0 with_tracefs "$XTOP" --format json -m 2 -e $MADVISE -- sh -c \
		'kill -STOP $PPID; "$0" now 20000; kill -CONT $PPID' "$FAULTS"
	assert_json out '.health.lost > 0 and .health.lost + .events[0].samples == 20000'
}

test_root_needs_no_mounted_tracefs_and_leaves_none() {
	need_root "to see into the kernel"
	run 0 without_tracefs "$XTOP" --format json -o result -e $MADVISE -- sh -c "$FAULTS now 9; cat /proc/mounts"
	assert_json result '.events[0].samples == 9'
	assert_no_match out tracefs
}

test_tracepoint_refusals() {
	need_root "to see into the kernel"
	refused 1 'tracefs is not mounted' 'mount -t tracefs' without_tracefs \
		sh -c 'mount -t tmpfs none /sys/kernel/tracing; exec "$@"' sh "$XTOP" -e $MADVISE -- true
	refused 1 "unknown event 'sched:nothing'" 'perf list' with_tracefs "$XTOP" -e sched:nothing -- true
	refused 1 "rejects the filter 'nothing == 1'" 'format file' \
		with_tracefs "$XTOP" -e $MADVISE --filter 'nothing == 1' -- true
}

test_dwarf_call_graphs_need_no_frame_pointers() {
	run 0 "$XTOP" --format folded --call-graph dwarf,16384 -F 500 -- "$STACKS-nofp" 1 1
	assert_match out '(step_[0-9a-f]+;){7}'
}

test_the_reader_takes_a_real_time_priority() {
	need_root "for SCHED_FIFO"
	run 0 "$XTOP" -o result -r 7 -- sh -c 'ps -L -o rtprio=,comm= -p $PPID'
	assert_match out '^ *7 xtop-reader'
}

test_bad_events_and_options() {
	refused 1 "unknown event 'cycels'" 'perf list' "$XTOP" -e cycels -- true
	refused 1 'is for tracepoints' 'after the -e' "$XTOP" -e cpu-clock --filter 'a == 1' -- true
	refused 1 'cannot hold one sample' '-m' "$XTOP" --call-graph dwarf -m 1 -- true
	refused 129 'must follow a -e' '-h' "$XTOP" --filter 'a == 1' -- true
	refused 129 'give only one' '-h' "$XTOP" -F 99 -c 5 -- true
	refused 129 'above zero' '-h' "$XTOP" -F 0 -- true
	refused 129 'above zero' '-h' "$XTOP" -c -1 -- true
	refused 129 'up to 1G' '-h' "$XTOP" -m 5X -- true
	refused 129 'priority from 1 to 99' '-h' "$XTOP" -r 100 -- true
	refused 129 "not 'bts'" '-h' "$XTOP" --call-graph bts -- true
	refused 1 "no LBR call stacks for the event 'cpu-clock'" 'Use -g' "$XTOP" -e cpu-clock --call-graph lbr -- true
	refused 129 'from 1 to 65528' '-h' "$XTOP" --call-graph dwarf,70000 -- true
}

run_tests "$@"
