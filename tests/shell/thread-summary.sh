#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: release asan
# shellcheck disable=SC2016
#
# perf xtop summary on scheduler recordings small enough to add up in one's head.
# tests/tools/gen-sched-data.c describes the scripts. Times here are microseconds.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/waits.sh
. "$ROOT/tests/lib/waits.sh"

# record [GENERATOR_OPTION...] <SCRIPT
record() {
	"$TOOLS/gen-sched-data" perf.data "$@"
}

summary() {
	run 0 "$XTOP" summary -i perf.data --format json "$@"
}

# assert_times TID 'running=1 lock=2': its times that are not zero, which must add up.
assert_times() {
	assert_json out '.threads | all(.total_ns == .exec_ns + .sched_wait_ns + .unknown_ns + (.block_ns | add))'
	assert_eq "$(jq -r --argjson tid "$1" '[.threads[] | select(.tid == $tid) |
		{running: .exec_ns, runnable: .sched_wait_ns} + .block_ns + {unknown: .unknown_ns, syscall: .syscall_ns} |
		[to_entries[] | select(.value > 0) | "\(.key)=\(.value / 1000)"] | join(" ")] | join(" | ")' out)" "$2" "thread $1"
}

# Thread 1 blocks in the syscall $1, and thread 2 wakes it.
one_wait() {
	cat <<-EOF
		0 0 0 switch 0 1
		10 0 1 enter $1 ${2:-1 1}
		20 0 1 switch ${3:-1} 2
		120 0 2 wake 1
		150 0 2 switch 256 1
		160 0 1 leave
		200 0 1 switch 16 2
	EOF
}

test_states_add_up_to_the_wall_time() {
	one_wait 202 | record
	summary
	assert_times 1 'running=70 runnable=30 lock=100 syscall=150'
	assert_times 2 'running=130 runnable=70'
	assert_json out '.threads[0] | .pid == 100 and .name == "t1" and .exited and .wakers ==
		[{pid: 100, tid: 2, name: "t2", reason: "lock", count: 1, blocked_ns: 100000}]'
	assert_json out '.sched_latency | .count == 2 and .max_ns == 50000 and (.p50_ns - 30000 | fabs) < 600'
	assert_json out '.sched_latency.worst | map([.name, .ns, .end_ns - .start_ns]) == [["t2", 50000, 50000], ["t1", 30000, 30000]]'
	assert_json out '.health == {lost: 0, dropped: 0, late: 0, truncated: false}'
}

test_a_thread_that_calls_exec_goes_on_as_its_leader() {
	record cpus <<-EOF
		0 0 0 switch 0 100
		0 1 0 switch 0 101
		10 0 100 switch 32 0
		50 1 100 switch 1 0
		80 1 0 wake 100
		90 1 0 switch 0 100
		100 1 100 switch 16 0
	EOF
	summary
	assert_times 101 'running=50'
	assert_times 100 'running=10 | running=10 runnable=10 other=30'
	assert_json out '.threads | all(.exited)'
}

test_offsets_come_from_the_format() {
	one_wait 202 | record vendor
	summary
	assert_times 1 'running=70 runnable=30 lock=100 syscall=150'
}

test_trace_dat_of_a_32_bit_vendor_kernel_reads_the_same() {
	"$TOOLS/gen-ftrace" trace.dat >/dev/null
	run 0 "$XTOP" summary -i trace.dat --format json -o plain.json
	assert_json plain.json '[.threads[].switches] | add == 1000'
	"$TOOLS/gen-ftrace" --long 4 --vendor 4 --big-endian trace.dat >/dev/null
	run 0 "$XTOP" summary -i trace.dat --format json
	cmp out plain.json
}

test_syscall_numbers_follow_the_architecture() {
	local arch number reason

	while read -r arch number reason; do
		one_wait "$number" | record arch="$arch"
		summary
		assert_times 1 "running=70 runnable=30 $reason=100 syscall=150"
	done <<-EOF
		x86_64 230 sleep
		x86_64 74 disk
		x86_64 45 net
		x86_64 98 other
		aarch64 98 lock
		aarch64 202 net
		armv7l 240 lock
		armv7l 292 net
		i686 162 sleep
		sparc64 202 other
	EOF
}

test_polling_nothing_is_a_sleep_and_an_uninterruptible_read_is_the_disk() {
	one_wait 7 '0 0' | record && summary
	assert_times 1 'running=70 runnable=30 sleep=100 syscall=150'
	one_wait 7 '0 3' | record && summary
	assert_times 1 'running=70 runnable=30 other=100 syscall=150'
	assert_json out '.threads[0].detail_ns == {poll: 100000}'
	one_wait 0 '3 0' 2 | record && summary
	assert_times 1 'running=70 runnable=30 disk=100 syscall=150'
	one_wait 0 '3 0' 1 | record && summary
	assert_times 1 'running=70 runnable=30 other=100 syscall=150'
}

test_kernel_stack_gives_the_reason_and_the_profile() {
	local offset=0 name

	for name in _text __schedule unix_stream_read_generic io_schedule __mutex_lock __x64_sys_read __x64_sys_fsync _etext; do
		printf 'ffffffff8100%04x T %s\n' $offset $name
		offset=$((offset + 256))
	done >kallsyms
	record <<-EOF
		0 0 1 switch 1 0 0x110 0x210 0x510
		10 0 0 wake 1
		10 0 0 switch 0 1
		10 0 1 switch 2 0 0x110 0x310
		30 0 0 wake 1
		30 0 0 switch 0 1
		30 0 1 switch 2 0 0x110 0x410 0x510
		70 0 0 wake 1
		70 0 0 switch 0 1
		70 0 1 switch 2 0 0x110 0x410 0x610
		150 0 0 wake 1
		155 0 0 switch 0 1
	EOF
	summary --kallsyms kallsyms
	assert_times 1 'runnable=5 lock=40 disk=100 net=10'
	summary --kallsyms kallsyms --profile io --format folded
	assert_eq "$(cat out)" '__x64_sys_fsync;__mutex_lock;__schedule 80000
__x64_sys_read;unix_stream_read_generic;__schedule 10000
io_schedule;__schedule 20000'
	summary --kallsyms kallsyms --profile block
	assert_json out '.samples == [{stack: ["__schedule", "__mutex_lock", "__x64_sys_read"], count: 1, delay_ns: 40000, max_ns: 40000}]'
	summary --kallsyms kallsyms --profile sched --format folded
	assert_eq "$(cat out)" '__x64_sys_fsync;__mutex_lock;__schedule 5000'
}

test_waits_that_are_open_at_either_end_count() {
	record <<-EOF
		0 0 0 switch 0 1
		5 0 1 enter 39
		300 1 3 leave
		400 0 1 wake 2
		450 0 1 switch 1 2
		1000 0 2 wake 4
	EOF
	summary
	assert_times 1 'running=450 other=550 syscall=995'
	assert_times 2 'running=550 runnable=50 other=400'
	assert_times 3 'running=1000 syscall=300'
}

test_wake_up_that_overtakes_its_switch_out_ends_that_wait() {
	record <<-EOF
		0 0 0 switch 0 1
		99 1 2 wake 1
		100 0 1 switch 1 0
		130 0 0 switch 0 1
	EOF
	summary
	assert_times 1 'running=100 runnable=30'
}

test_one_command_without_wake_ups_has_its_run_time_and_the_rest_unknown() {
	record tasks <<-EOF
		0 0 1 in
		47 0 1 switch 1 7
		48 0 1 out
		567 0 1 in
		570 0 1 switch 256 7
		571 0 1 preempted
		600 0 1 in
		610 0 1 exit
	EOF
	summary
	assert_times 1 'running=60 runnable=30 unknown=520'
	assert_json out '[.threads[].tid] == [1]'
	assert_match err 'lacks wake-ups.*perf record -a'
}

test_switches_out_alone_are_never_taken_for_run_time() {
	local scope

	for scope in tasks ''; do
		printf '%s\n' '0 0 1 switch 1 7' '500 0 1 switch 1 0' '900 0 1 switch 1 0' | record $scope
		summary
		assert_times 1 'unknown=900'
		assert_json out '[.threads[].tid] == [1]'
	done
	printf '%s\n' '0 0 1 switch 1 0' '500 0 1 ran 47' '500 0 1 switch 1 0' | record tasks
	summary
	assert_times 1 'running=47 unknown=453'
}

test_recording_of_one_cpu_of_eight_cannot_tell_long_absences() {
	printf '%s\n' '0 0 0 wake 1' '10 0 0 switch 0 1' '20 0 1 switch 256 0' '9020 0 0 switch 0 1' | record cpus
	summary
	assert_times 1 'running=10 runnable=10 unknown=9000'
}

test_lost_events_make_time_unknown() {
	record <<-EOF
		0 0 0 switch 0 1
		0 1 0 switch 0 2
		100 0 1 switch 1 3
		600 0 3 lost 5
		700 0 3 wake 1
		800 0 3 switch 0 1
	EOF
	summary
	assert_times 1 'running=100 runnable=100 unknown=600'
	assert_times 2 'running=800'
	assert_json out '.health.lost == 5'
}

test_sample_older_than_the_switch_record_before_it_is_late() {
	record tasks <<-EOF
		0 0 1 in
		100 0 1 preempted
		200 0 1 in
		0 0 0 round
		0 0 0 round
		90 0 1 switch 1 0
		300 0 1 exit
	EOF
	summary
	assert_times 1 'running=200 runnable=100'
	assert_json out '.health.late == 1'
}

test_state_bits_follow_the_kernel_version() {
	local script='0 0 0 switch 0 1
10 0 1 switch 1024 2
30 0 2 switch 64 1
70 0 1 wake 9'

	record release=3.10.49 <<<"$script" && summary
	assert_times 1 'running=50 runnable=20'
	assert_times 2 'running=20 runnable=10'
	record release=6.1.0 <<<"$script" && summary
	assert_times 2 'running=20 runnable=10 other=40'
}

test_reused_tid_is_a_new_thread() {
	record <<-EOF
		0 0 1 new 5
		10 1 0 switch 0 5
		30 1 5 switch 32 0
		100 0 1 new 5
		101 1 0 switch 0 5
		108 1 5 switch 32 0
	EOF
	summary
	assert_times 5 'running=20 runnable=10 | running=7 runnable=1'
}

test_exited_threads_are_folded_by_name_with_exact_totals() {
	awk 'BEGIN { for (i = 0; i < 40000; i++) printf "%d 0 1 new %d\n%d 1 0 switch 0 %d\n%d 1 %d switch 16 0\n",
		10 * i, i + 2, 10 * i + 2, i + 2, 10 * i + 5, i + 2 }' | record
	summary
	assert_json out '.threads | length < 32768 and (map(.count) | add) == 40000 and
		(map(.exec_ns) | add) == 120000000 and any(.name == "[other threads]")'
}

test_table_is_grouped_and_shows_wakers_and_latency() {
	one_wait 202 | record
	summary --format text
	assert_match out '^ +100 +1 t1 +200.00 us +70.00 us +30.00 us +100.00 us( +-){5} +150.00 us$'
	assert_match out '^ +2 t2 +1 t1 +lock +1 +100.00 us$'
	assert_match out 'p50 .* us, p99 50.00 us, max 50.00 us'
	summary --format text --group-by process
	assert_match out '^ +100 +2 t1 +400.00 us'
	summary --group-by name
	assert_json out '[.threads[] | [.name, .tid, .count]] == [["t1", -1, 1], ["t2", -1, 1]]'
}

test_chrome_export_reads_back_to_the_same_totals() {
	one_wait 202 | record
	summary --format chrome -o states.json
	assert_json states.json '[.traceEvents[] | select(.ph == "X" and .tid == 1) | [.name, .dur]] ==
		[["running", 20], ["blocked: lock", 100], ["runnable", 30], ["running", 50]]'
	run 0 "$XTOP" timeline -i states.json --format folded
	assert_eq "$(sed 's/.*;//' out | awk '/^running/ { sum += $2 } END { print sum }')" 200000
	assert_match out 'blocked: lock 100000$'
}

test_recording_without_the_events_gets_the_line_that_has_them() {
	printf '0 0 1 wake 2\n' | record
	run 1 "$XTOP" summary -i perf.data
	assert_match err 'perf record -a -g -e sched:sched_switch'
	printf '0 0 1 switch 1 2\n' | record
	run 1 "$XTOP" summary -i perf.data --profile syscall
	assert_match err 'has no syscall'
}

test_threads_cpus_and_times_are_picked() {
	one_wait 202 | record
	summary --tid 2
	assert_json out '[.threads[].tid] == [2]'
	summary --comms t1,t7 --pid 100 -C 0
	assert_json out '[.threads[].tid] == [1]'
	summary --time 1.000100,1.000155
	assert_times 1 'running=5 runnable=30 lock=20 syscall=55'
	assert_json out '.start_ns == 1000100000 and .end_ns == 1000155000'
}

test_an_empty_selection_says_what_there_is() {
	one_wait 202 | record
	summary --comms nobody
	assert_match err 'nothing is selected.* from 1.000000000 to 1.000200000 on CPUs 0-0'
	assert_match err 't1 100/1'
	summary --comms t1
	assert_no_match err selected
}

test_text_leads_with_the_busiest_and_json_keeps_its_order() {
	one_wait 202 | record
	summary --format text
	assert_match out 'from 1.000000000 to 1.000200000'
	assert_eq "$(awk '$1 == 100 { print $3 }' out | xargs)" 't2 t1'
	summary
	assert_json out '[.threads[].tid] == [1, 2]'
	summary --sort total,running
	assert_json out '[.threads[].tid] == [2, 1]'
	run 129 "$XTOP" summary -i perf.data --sort running,
	run 129 "$XTOP" summary -i perf.data --sort running --profile block
}

test_an_idle_pool_takes_one_line_and_hides_no_wait() {
	local tid

	{
		for tid in {10..39}; do
			printf '%s\n' "$tid 1 0 switch 0 $tid" "$tid 1 $tid enter 202" "$tid 1 $tid switch 1 0"
		done
		one_wait 202 | awk '{ $1 += 100; print }'
		for tid in {10..39}; do
			echo "100000 0 2 wake $tid"
		done
	} | record
	summary --format text
	assert_match out '^ +- +30x \[idle threads\] +3.00 s'
	assert_match out '^ +2 t2 +1 t1 +lock +1 +100.00 us$'
	assert_no_match out ' t39 '
	summary --format text --show-idle
	assert_match out ' t39 '
	summary --format text --profile block
	assert_match out 'Profile block: 100.00 us'
	assert_match out 'Left out: 30 idle threads'
	summary --profile block
	assert_json out '[.samples[].delay_ns] | add > 2e9'
}

test_options_that_cannot_apply_are_refused() {
	local options

	one_wait 202 | record
	for options in -a '--duration 1' --no-syscalls '-m 8' '--profile wall -F 99' '-- true'; do
		# shellcheck disable=SC2086
		run 129 "$XTOP" summary -i perf.data $options
		assert_match err 'reads a recording, so it takes no'
	done
	for options in '--time 1,2' '--comms a' '-F 99'; do
		# shellcheck disable=SC2086
		run 129 "$XTOP" summary $options -- true
		assert_match err "${options% *} "
	done
}

test_cut_recording_gives_its_good_part() {
	need_samples
	head -c -5000 "$XTOP_SAMPLES/trace-dat/guest-v6.dat" | run 2 "$XTOP" summary -i - --format json
	assert_json out '.health.truncated and (.threads | length > 10)'
}

test_sample_recording_agrees_with_timehist() {
	need_samples
	need_command perf
	local data=$XTOP_SAMPLES/perf-data/guest/sched-syscalls-g.data

	run 0 "$XTOP" summary -i "$data" --format json
	perf sched timehist -f -s -i "$data" 2>/dev/null | timehist_as_json >peer.json
	# timehist leaves out the runs that are open at either end, and perf itself has those.
	assert_json out --slurpfile peer peer.json '[.threads[] | select(.name != "perf") |
		.exec_ns - $peer[0][.tid | tostring] | fabs] | length == 30 and max < 1000'
}

test_sample_ftrace_recordings_agree_with_their_switches() {
	need_samples
	local file

	for file in "$XTOP_SAMPLES"/trace-dat/guest-v[67].dat; do
		run 0 "$XTOP" trace -i "$file" -e sched:sched_switch --format json
		jq -s 'group_by(.cpu) | map(. as $s | range(1; length) |
			{tid: $s[.].fields.prev_pid, ns: ($s[.].ts - $s[. - 1].ts)}) |
			group_by(.tid) | map({key: (.[0].tid | tostring), value: (map(.ns) | add)}) | from_entries' out >runs
		run 0 "$XTOP" summary -i "$file" --format json
		# These threads were born and died inside the recording.
		assert_json out --slurpfile runs runs '[.threads[] | select(.name == "load" and .total_ns < 1.05e9) |
			.exec_ns - $runs[0][.tid | tostring]] | length > 5 and all(. == 0)'
	done
}

run_tests "$@"
