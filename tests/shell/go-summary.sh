#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf xtop summary on Go traces small enough to add up in one's head.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/go-trace.sh
. "$ROOT/tests/lib/go-trace.sh"

# assemble [VERSION]: the script on standard input becomes ./trace.
assemble() {
	"$TOOLS/gen-go-trace" "${1:-26}" >trace
}

both_generations() {
	{ go_first_generation && go_second_generation; } | assemble "$@"
}

# after_opening LINE...
after_opening() {
	{ go_opening && printf '%s\n' "$@"; } | assemble
}

# summary STATUS [OPTION...]
summary() {
	run "$1" "$XTOP" summary -i trace --format json "${@:2}"
}

test_every_version_gives_the_same_goroutines() {
	for version in 22 23 25 26; do
		go_first_generation | assemble $version
		summary 0
		assert_json out '.goroutines == [
			{id: 1, name: "main.main", exec_ns: 461, sched_wait_ns: 200, syscall_ns: 0, syscall_blocked_ns: 0,
			 block_ns: {"chan receive": 1300}, total_ns: 1961, regions: 1,
			 range_ns: {"stop-the-world (GC sweep termination)": 30, "GC mark assist": 1}},
			{id: 2, name: "main.worker", exec_ns: 350, sched_wait_ns: 340, syscall_ns: 100, syscall_blocked_ns: 410,
			 block_ns: {network: 300}, total_ns: 1500, regions: 1, range_ns: {}}]'
	done
}

test_states_and_ranges_carry_over_generations() {
	both_generations
	summary 0
	assert_json out '.duration_ns == 2600 and .goroutines[0].exec_ns == 999'
	assert_json out '.goroutines[0].range_ns | .["GC mark assist"] == 140 and .["GC incremental sweep"] == 99'
	assert_json out '.goroutines[2] | .name == "iter.Pull" and .exec_ns == 99 and .block_ns == {"": 100}'
}

test_tasks_regions_and_groups() {
	both_generations
	summary 0
	assert_json out '.tasks == [{name: "job", count: 1, complete: 1, min_ns: 1850, mean_ns: 1850, max_ns: 1850,
		total_ns: 1850, regions: 1, logs: 1}]'
	assert_json out '.regions[0] | .name == "step" and .max_ns == 1790 and .exec_ns == 290 and
		.sched_wait_ns == 200 and .block_ns == {"chan receive": 1300}'
	assert_json out '[.groups[] | [.name, .count]] == [["main.main", 1], ["main.worker", 1], ["iter.Pull", 1]]'
}

test_regions_may_be_open_at_either_end_or_overlap() {
	after_opening 'string 3 old' 'string 4 a' 'string 5 b' 'string 6 open' '1100 region-end 0 3 0' '1150 task-end 9 0' \
		'1200 region-begin 0 4 0' '1300 region-begin 0 5 0' '1450 region-end 0 4 0' '1700 region-end 0 5 0' \
		'1800 region-begin 0 6 0' '1849 block 1 1'
	summary 0
	assert_json out '[.regions[] | [.name, .complete, .total_ns]] == [["b", 1, 400], ["a", 1, 250], ["old", 0, 100], ["open", 0, 50]]'
	assert_json out '.goroutines[0].regions == 4 and (.tasks[0] | .name == "" and .count == 1 and .complete == 0)'
}

test_the_four_profiles() {
	both_generations
	summary 0 --profile io
	assert_json out '.samples == [{stack: ["net.Read:30", "main.worker:21"], count: 1, delay_ns: 300}]'
	summary 0 --profile block --format folded
	assert_eq "$(cat out)" 'main.main;runtime.chanrecv 1300'
	summary 0 --profile syscall --format text
	assert_match out '100.00% +510 ns +1  syscall.Write:40$'
	# The worker's wait before its first run is left out, and a wake-up counts for the waker's stack.
	summary 0 --profile sched
	assert_json out '.samples == [{stack: ["runtime.chansend:6", "main.worker:23"], count: 1, delay_ns: 200},
		{stack: [], count: 3, delay_ns: 142}]'
}

test_pprof_labels_waits_with_their_group() {
	need_command go
	both_generations
	summary 0 --profile sched --format pprof -o sched.gz
	HOME=$PWD run 0 go tool pprof -top -unit=ns -tagfocus=name=main.main sched.gz
	assert_match out '^ +200ns .* runtime.chansend$'
	assert_match out '^Time: Nov 1[45], 2023'
}

test_text_has_groups_or_goroutines() {
	both_generations
	summary 0 --format text
	assert_match out '^ +1 +1.50 us +350 ns +340 ns +100 ns +410 ns +300 ns  network +main.worker$'
	assert_match out '^ +1 +1 +1.85 us +1.85 us +1.85 us  job$'
	summary 0 --format text --group-by none
	assert_match out '^ +3 .* iter.Pull$'
}

test_names_stay_text() {
	after_opening $'string 3 \e[2J"' '1100 region-begin 0 3 0' '1200 block 3 1'
	for format in text json chrome; do
		summary 0 --format $format
		assert_no_match out $'\e'
	done
	assert_json out '.traceEvents | any(.name == "blocked: \u001b[2J\"")'
}

test_sequence_numbers_overrule_times() {
	after_opening '1100 block 1 1' '1150 start 1 2' '1300 destroy' 'thread 2' '1200 unblock 1 1 0'
	summary 0
	assert_json out '.goroutines[0] | .block_ns == {"chan receive": 100} and .sched_wait_ns == 1 and .exec_ns == 199'
}

test_collections_take_turns_by_sequence_number() {
	after_opening '1100 gc-end 2' '1110 block 1 1' 'thread 2' '1200 proc-status 1 1' '1210 status 5 2 2' '1300 gc-begin 1 0'
	summary 0
	assert_json out '.goroutines[0].exec_ns == 302'
}

test_ticks_are_scaled_one_step_at_a_time() {
	printf '%s\n' 'generation 300 3000000000' 'thread 1' '330 proc-status 0 1' '341 status 1 1 2' '352 destroy' | assemble
	summary 0
	assert_json out '.goroutines[0].total_ns == 16'
}

test_blocking_forever_ends_a_goroutine() {
	after_opening 'string 3 forever' '1100 block 3 1' '5000 proc-stop'
	summary 0
	assert_json out '.goroutines[0] | .total_ns == 100 and .block_ns == {}'
}

test_an_unfinished_syscall_counts_once() {
	after_opening '1100 syscall-begin 1 4' 'thread 2' '1300 proc-steal 0 2 1' '1999 proc-start 0 3'
	summary 0
	assert_json out '.goroutines[0] | .syscall_ns == 200 and .sched_wait_ns == 0 and .syscall_blocked_ns == 700'
	run 0 "$XTOP" summary -i trace --format chrome
	assert_json out '[.traceEvents[] | select(.ph == "X") | [.name, .dur]][-2:] == [["syscall", 0.2], ["syscall blocked", 0.7]]'
}

test_only_the_last_call_from_a_c_thread_counts() {
	after_opening 'thread 2' '1100 create-syscall 9' '1200 destroy-syscall' '1300 create-syscall 9' '1350 destroy-syscall'
	summary 0
	assert_json out '[.goroutines[] | [.id, .syscall_ns]] == [[1, 0], [9, 50]]'
	assert_match err 'only the last life'
	summary 0 --profile syscall
	assert_json out '.samples == [{stack: [], count: 1, delay_ns: 50}]'
}

test_chrome_slices_follow_each_other() {
	go_first_generation | assemble
	summary 0 --format chrome
	assert_json out '[.traceEvents[] | select(.ph == "X" and .tid == 2) | [.name, .ts]] == [["runnable", 1.2],
		["running", 1.4], ["blocked: network", 1.5], ["runnable", 1.8], ["running", 1.85], ["syscall", 1.9],
		["syscall blocked", 2], ["runnable", 2.41], ["running", 2.5]]'
	assert_json out '.traceEvents | any(.tid == 2 and .args.name == "main.worker")'
}

test_chrome_export_reads_back_to_the_same_totals() {
	both_generations
	summary 0 -o table
	summary 0 --format chrome -o states
	run 0 "$XTOP" timeline -i states --format json
	assert_json out '.import_errors == 0 and .slices == .toplevel_slices'
	assert_eq "$(jq -c '[.process_list[0].threads[] | [.tid, .name, .self_ns]]' out)" \
		"$(jq -c '[.goroutines[] | [.id, .name, .total_ns]]' table)"
	run 0 "$XTOP" timeline -i states --format folded --tid 2
	assert_eq "$(xargs <out)" 'blocked: network 300 runnable 340 running 350 syscall 100 syscall blocked 410'
}

test_pipes_and_gzip_read_like_files() {
	both_generations
	summary 0 -o want
	run 0 "$XTOP" summary -i - --format json < <(gzip <trace)
	cmp out want
}

test_a_cut_gives_the_complete_generations() {
	for version in 22 26; do
		go_first_generation | assemble $version
		summary 0
		jq -c '.health.truncated = true' out >want
		first=$(stat -c %s trace)
		both_generations $version
		mv trace whole
		for ((size = first + 1; size < $(stat -c %s whole); size += 5)); do
			head -c $size whole >trace
			summary 2
			cmp out want
			assert_match err "damaged in generation 2: .* 1 complete generation before offset $first\$"
		done
	done
}

test_nothing_of_a_generation_with_damage_inside_counts() {
	go_first_generation | assemble
	summary 0 --profile sched --format folded -o want
	for fault in '3700 start 8 1' '3700 block 99 0' '3700 block 0 99' '3700 syscall-end' '3700 create 1 0 0' \
		'3700 status 1 1 4' '3700 stw-end' '3700 block' '9223372036854775807 destroy'; do
		{ go_first_generation && go_second_generation && echo "$fault"; } | assemble
		summary 2 --profile sched --format folded
		cmp out want
	done
}

test_a_trace_without_a_complete_generation_is_empty() {
	both_generations
	for size in 100 16; do
		truncate -s $size trace
		summary 2
		assert_json out '.goroutines == [] and .health.truncated'
	done
}

test_trailing_junk_is_damage_and_loses_nothing() {
	for version in 22 26; do
		both_generations $version
		echo PASS >>trace
		summary 2
		assert_json out '.duration_ns == 2600'
	done
}

test_other_versions_are_named() {
	for version in 5 21 27; do
		assemble $version </dev/null
		run 1 "$XTOP" summary -i trace --format chrome
		assert_eq "$(cat out)" '' 'the output'
		assert_match err "format of Go 1.$version, and xtop reads 1.22 to 1.26"
	done
	echo 'go 1.22' >trace
	summary 1
	assert_match err 'lacks the header'
}

test_a_real_trace_of_an_old_go_is_named() {
	need_command go
	printf 'package main\nimport ("os"; "runtime/trace")\nfunc main() { trace.Start(os.Stdout); trace.Stop() }\n' >main.go
	HOME=$PWD go run main.go >trace
	if [[ $(head -c 7 trace) < "go 1.22" ]]; then
		summary 1
		assert_match err 'Build the program with a newer Go'
	else
		summary 0
	fi
}

test_options_that_do_not_fit_are_wrong_usage() {
	both_generations
	summary 129 --format pprof
	assert_match err 'add --profile'
	summary 129 --profile cpu
	summary 129 --profile io --format chrome
	summary 129 --group-by process
}

test_a_full_disk_is_an_error() {
	both_generations
	summary 1 --format chrome -o /dev/full
	assert_match err 'No space left'
}

test_a_full_disk_ends_the_reading() {
	go_long 6 | assemble
	{
		run 1 "$XTOP" summary -i - --format chrome -o /dev/full
		wc -c >unread
	} <trace
	assert_match err 'No space left'
	[ "$(cat unread)" -gt 0 ] || fail "it read on to the end"
}

run_tests "$@"
