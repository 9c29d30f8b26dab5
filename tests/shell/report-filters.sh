#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: release asan
#
# shellcheck disable=SC2016
# The options of report that pick samples, and -q and -v, beside stock perf on one fresh recording.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"

DATA=$(mktemp)
trap 'rm -f "$DATA" "$DATA.old"' EXIT
# The tests pick samples by their number, and a busy machine gives few in a second.
for seconds in 1 4 16; do
	perf record -q -N -e cpu-clock:u -c 1000000 --sample-cpu -o "$DATA" \
		sh -c '"$0" 2 $1 & "$0" 2 $1; wait' "$WORKLOADS/stacks" $seconds >/dev/null 2>&1 || break
	[ "$(perf script -i "$DATA" -F time 2>/dev/null | wc -l)" -lt 300 ] || break
done

report() {
	[ -s "$DATA" ] || skip "perf record may not sample here"
	run "$1" "$XTOP" report -i "$DATA" "${@:2}"
}

# field NAME LINE: that field of the recording's LINE'th sample, as sed counts.
field() {
	perf script -i "$DATA" --ns -F "$1" 2>/dev/null | sed -n "$2p" | tr -d ' :[]'
}

# Turns a table into the total that its percentages are of, and the samples of each thread.
# Names are left out, as perf calls a thread by its last one even before its exec.
by_thread() {
	awk '/^# Event count/ { print "total", $NF }
		/^ +[0-9.]+%/ { samples[$3 + 0] += $2 }
		END { for (tid in samples) print tid, samples[tid] }' | sort
}

# perf calls the thread's column pid.
assert_rows_as_perf() {
	report 0 -n --sort tid "$@"
	by_thread <out >ours
	perf report -i "$DATA" --stdio -n --sort pid "$@" | by_thread >theirs
	[ "$(wc -l <theirs)" -gt 1 ] || fail "perf has no rows for $*"
	diff ours theirs || fail "other rows than perf's for $*"
}

test_cpus_and_tasks_as_in_perf_report() {
	assert_rows_as_perf -C $((10#$(field cpu 100)))
	assert_rows_as_perf --pid "$(field pid 100)"
	assert_rows_as_perf --tid "$(field tid '100,$' | sort -u | head -2 | paste -sd,)"
	assert_rows_as_perf --pid "$(field pid 100)" --tid "$(field tid 100)" -C $((10#$(field cpu 100)))
}

test_0_is_the_idle_task() {
	local file=${XTOP_SAMPLES-}/perf-data/guest/hotplug.data option idle

	need_samples
	idle=$(perf script -f -i "$file" -F tid 2>/dev/null | grep -cx ' *0 *')
	for option in --pid --tid; do
		run 0 "$XTOP" report -i "$file" $option 0 --sort comm --format json
		assert_eq "$(jq -r '.events[0].rows[] | "\(.comm) \(.samples)"' out)" "swapper $idle"
	done
}

test_times_as_in_perf_report() {
	local a b c range

	a=$(field time 50) b=$(field time 120) c=$(field time 200)
	for range in "$a,$b" ",$a" "$c," "$a,$b $c," 10%/2 25% 0%-10%,30%-42.5% 10%/1,10%/10; do
		assert_rows_as_perf --time "$range"
	done
	report 0 --format json --time "$a,$b"
	assert_json out '.events[0].samples == 71'
}

test_a_task_is_picked_whatever_the_keys_and_the_format() {
	tid=$(field tid 100)
	samples=$(field tid '1,$' | grep -cx "$tid")
	report 0 --format json --sort dso --tid "$tid"
	assert_json out ".events[0] | (.rows | map(.samples) | add) == $samples and .samples > $samples"
	report 0 --format folded --tid "$tid"
	assert_eq "$(awk '{ sum += $NF } END { print sum }' out)" "$samples"
}

test_an_empty_selection_says_what_there_is() {
	report 1 --time 0.1,0.2
	assert_match err "lies outside.* from $(field time 1) to $(field time '$')$"
	report 0 --pid 1
	assert_match err 'no sample is selected.*leave out .*--pid.*--sort pid'
	report 0 -C 8000 --format json
	assert_json out '.events[0].samples == 0'
}

test_a_recording_without_the_field_is_an_error() {
	perf record -q -N -e page-faults:u -c 1 --per-thread --no-timestamp true || skip "perf record may not sample here"
	run 1 "$XTOP" report -C 0
	assert_match err 'do not tell their CPU'
	assert_match err 'perf record --sample-cpu'
	assert_no_match out .
	run 1 "$XTOP" report --time 1,2 -q
	assert_match err 'do not tell their time'
}

test_malformed_values_are_wrong_usage() {
	local range

	for range in '' x 5 2,1 1,2,3 -1,2 0,99999999999999999999 10%/0 10%/11 101% 20%-10% 0% 10%-20 1e1% 1,2% 5%x; do
		report 129 --time "$range"
		assert_match err 'is not a range of time'
	done
	report 129 -C 3-1
	report 129 --pid 1,x
	report 129 --tid 1,,2
	assert_match err 'as in: --tid 412,413'
}

test_quiet_leaves_the_rows_and_any_word_of_damage() {
	report 0 --hierarchy
	grep -v '^#' out >rows
	report 0 --hierarchy -q
	cmp out rows
	assert_no_match err .
	head -c $(($(stat -c %s "$DATA") / 2)) "$DATA" >half
	run 2 "$XTOP" report -i half -q -v
	# The names may be in the half that is gone, as perf writes one CPU's ring after the other.
	assert_match out '[0-9]% .* \[\.\] '
	assert_no_match out '^#'
	assert_match err 'cut short at byte'
	assert_no_match err '^kernel: '
}

test_verbose_describes_the_recording_and_leaves_the_result() {
	report 0 --format json
	mv out plain
	report 0 --format json -v -f
	cmp out plain
	assert_match err "^kernel: $(uname -r | sed 's/[+.]/\\&/g')$"
	assert_match err "^time: $(field time 1),$(field time '$')$"
	assert_match err '^event: cpu-clock:u, period 1000000$'
	assert_match err "^build id: $(perf buildid-list -i "$WORKLOADS/stacks") .*/stacks$"
}

run_tests "$@"
