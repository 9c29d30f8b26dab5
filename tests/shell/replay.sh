#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: release asan
#
# perf xtop report on perf.data files, with stock perf as the oracle.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"

# Lines of "event, comm, dso, samples".
xtop_counts() {
	run 0 "$XTOP" report -i "$1" --format json --sort comm,dso --no-children "${@:2}"
	jq -r '.events[] | .name as $name | .rows[] | [$name, .comm, .dso, .samples] | join("|")' out | sort
}

# Left to itself, perf would decode hardware traces.
perf_counts() {
	perf report -f -i "$1" --stdio -n -s comm,dso --no-children -g none --no-group "${@:2}" \
		--itrace=e -w 10,12,32,200 -t '|' 2>perf.err | awk -F ' *[|] *' -v OFS='|' '
		/^# Samples: / { split($0, quoted, "\047"); event = quoted[2] }
		/^[^#]/ && NF == 4 { sub(/ +$/, "", $4); sums[event OFS $3 OFS $4] += $2 }
		END { for (key in sums) print key, sums[key] }' | sort
}

assert_counts_as_perf() {
	perf_counts "$@" >want
	[ -s want ] || fail "perf cannot read $1: $(cat perf.err)"
	xtop_counts "$@" >got
	diff want got || fail "other counts than perf's in $1"
}

record() {
	perf record -q -N -e cpu-clock -F 4000 "$@" -- "${LOAD[@]}"
}

need_perf_record() {
	need_command perf
	need_root "to record"
	LOAD=(awk 'BEGIN { for (i = 0; i < 2000000; i++) sum += sin(i) }')
}

total() {
	jq '[.events[].samples] | add' out
}

test_every_sample_recording_counts_as_in_perf() {
	local file

	need_samples
	need_command perf
	for file in "$XTOP_SAMPLES"/perf-data/{public/perf.data.*,guest/*.data}; do
		[[ $file = *aligned-6.12 ]] || assert_counts_as_perf "$file"
	done
}

test_branch_stacks_can_be_left_out_as_in_perf() {
	need_samples
	need_command perf
	assert_counts_as_perf "$XTOP_SAMPLES/perf-data/public/perf.data.branch-4.14" --no-branch-stack
	assert_counts_as_perf "$XTOP_SAMPLES/perf-data/public/perf.data.raw_callgraph_branch-3.4" --no-branch-stack
	run 0 "$XTOP" report -i "$XTOP_SAMPLES/perf-data/public/perf.data.branch-4.14"
	assert_match err 'add --no-branch-stack'
}

# perf 6.1 refuses this one. Its nine samples were counted by walking the record headers.
test_a_pipe_from_a_newer_perf_reads() {
	need_samples
	run 0 "$XTOP" report -i "$XTOP_SAMPLES/perf-data/public/perf.data.piped.header_features_aligned-6.12" --format json
	assert_json out '[.events[].samples] == [9] and .health == {lost: 0, dropped: 0, late: 0, truncated: false}'
}

test_an_undecoded_hardware_trace_is_mentioned() {
	need_samples
	run 0 "$XTOP" report -i "$XTOP_SAMPLES/perf-data/public/perf.data.intel_pt-4.14"
	assert_match err 'has a hardware trace, which is left out'
}

test_records_that_break_the_round_rule_are_late() {
	need_samples
	run 0 "$XTOP" report -i "$XTOP_SAMPLES/perf-data/guest/sched-syscalls-g.data" --format json
	assert_json out '.health.late == 6'
}

test_fresh_recordings_count_as_in_perf() {
	local options

	need_perf_record
	for options in "-g -z" "--call-graph dwarf -z" "-e {task-clock,page-faults}:S" "--threads" "--threads -z" \
		"--per-thread --no-timestamp" "-d -W --sample-cpu --all-cgroups --intr-regs -e page-faults"; do
		rm -rf perf.data
		# shellcheck disable=SC2086
		record $options -o perf.data
		assert_counts_as_perf perf.data
	done
}

test_both_modes_read_from_a_pipe() {
	need_perf_record
	record -g -o - >piped.data
	record -g -o file.data
	for file in piped.data file.data; do
		perf_counts "$file" >want
		xtop_counts - < <(cat "$file") | diff want -
		xtop_counts - < <(gzip -c "$file") | diff want -
	done
}

test_a_piped_tracepoint_gets_its_name() {
	need_perf_record
	unshare -m perf record -q -e sched:sched_process_exec -o - -- sh -c 'exec true' >piped.data
	unshare -m perf record -q -N -e sched:sched_process_exec -o file.data -- sh -c 'exec true'
	for file in piped.data file.data; do
		run 0 "$XTOP" report -i $file --format json
		assert_json out '.events[0].name == "sched:sched_process_exec" and .events[0].samples > 0'
		assert_no_match err 'formats'
	done
}

test_a_file_cut_in_half_gives_its_good_part() {
	local options whole

	need_perf_record
	for options in -g "-g -z -m 2"; do
		# shellcheck disable=SC2086
		record $options --no-bpf-event -B -o perf.data
		run 0 "$XTOP" report -i perf.data --format json
		whole=$(total)
		# The middle of the records, by the offset and size in the header.
		head -c "$(od -An -tu8 -j40 -N16 perf.data | awk '{ print $1 + int($2 / 2) }')" perf.data >cut.data
		run 2 "$XTOP" report -i cut.data --format json
		assert_json out ".health.truncated and .events[0].samples > 0 and .events[0].samples < $whole"
		assert_match err 'cut.data is cut short at byte [0-9]+'
	done
}

# Prints where the first sample ends that follows a round with samples, in a pipe's recording.
end_of_sample_in_later_round() {
	od -An -v -tu2 -w2 "$1" | awk -v SAMPLE=9 -v ROUND=68 '{ half[NR - 1] = $1 } END {
		for (i = 8; i < NR; i += half[i + 3] / 2) {
			if (later && half[i] == SAMPLE) { print 2 * i + half[i + 3]; exit }
			sampled += half[i] == SAMPLE
			later += sampled && half[i] == ROUND
		} }'
}

test_a_pipe_cut_between_two_records_is_noticed() {
	need_perf_record
	record -m 2 -o - >pipe.data
	run 0 "$XTOP" report -i pipe.data --format json
	perf inject -b <pipe.data | run 0 "$XTOP" report -i - --format json
	head -c "$(end_of_sample_in_later_round pipe.data)" pipe.data >cut.data
	run 2 "$XTOP" report -i cut.data --format json
	assert_match err "cut.data is cut short at byte $(stat -c %s cut.data)"
}

has_grown() {
	[ -f perf.data ] && [ "$(stat -c %s perf.data)" -gt 60000 ]
}

test_a_killed_recorder_leaves_its_good_part() {
	local busy

	need_perf_record
	spawn awk 'BEGIN { while (1); }'
	busy=$!
	spawn perf record -q -N -e cpu-clock -F 4000 -m 4 -p $busy -o perf.data
	wait_until has_grown
	kill -KILL $! $busy
	wait
	run 2 "$XTOP" report -i perf.data --format json --sort comm
	assert_json out '.health.truncated and .events[0].rows[0].comm == "awk" and .events[0].samples > 100'
	assert_match err 'not finished by its recorder'
}

test_generated_formats_give_the_same_rows() {
	local options

	for options in "" --pipe --swap --compress=81 "--compress=83 --pipe" --attr-size=64 --attr-size=256 --endless-round; do
		# shellcheck disable=SC2086
		"$TOOLS/gen-perf-data" --samples 20000 --depth 8 $options >gen.data
		assert_eq "$(xtop_counts gen.data | xargs)" "cpu-clock|app|app|15000 cpu-clock|app|lib.so|5000" "$options"
	done
}

# Which shows that the generator, on which other tests rest, writes what perf means.
test_perf_reads_generated_files_alike() {
	local options

	need_command perf
	for options in --all-fields --swap --compress=81 --pipe; do
		"$TOOLS/gen-perf-data" $options >gen.data
		assert_counts_as_perf gen.data --no-branch-stack
	done
}

test_a_header_without_its_threads_files_is_refused() {
	need_perf_record
	record --threads -o perf.data
	cp perf.data/data alone
	run 1 "$XTOP" report -i alone
	assert_match err 'Give -i the whole directory'
}

test_other_kinds_of_file_are_refused_with_a_fix() {
	run 1 "$XTOP" report -i "$XTOP"
	assert_match err 'is an ELF file'
	echo '{"traceEvents": []}' >trace.json
	run 1 "$XTOP" report -i trace.json
	assert_match err 'perf xtop timeline'
	printf 'PERFILE2h' >short
	run 1 "$XTOP" report -i short
	assert_match err 'cut short within its header'
}

run_tests "$@"
