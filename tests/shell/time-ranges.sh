#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: release asan
#
# shellcheck disable=SC2016
# --time on every kind of recording, --sort time, and the times that results give of themselves.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/serve.sh
. "$ROOT/tests/lib/serve.sh"
# shellcheck source=tests/lib/go-trace.sh
. "$ROOT/tests/lib/go-trace.sh"
# shellcheck source=tests/lib/chrome-trace.sh
. "$ROOT/tests/lib/chrome-trace.sh"

record() {
	perf record -q -N -e cpu-clock:u -c 1000000 "$@" -- "$WORKLOADS/stacks" 2 1 2>/dev/null ||
		skip "perf record may not sample here"
}

go_trace() {
	{ go_first_generation && go_second_generation; } | "$TOOLS/gen-go-trace" 26 >trace
}

# adds_up FILE FIGURES COMMAND...: three parts of FILE tile it, and their figures add up to its
# own. FIGURES is a jq program that gives pairs of a name and a number. One part is from a pipe.
adds_up() {
	local file=$1 sums="def sums: [.[] | $2] | group_by(.[0]) |
		map([.[0][0], (map(.[1]) | add)] | select(.[1] > 0));"

	shift 2
	"$XTOP" "$@" --format json -i "$file" >whole
	"$XTOP" "$@" --format json -i "$file" --time 0%-30% >parts
	gzip -c "$file" | "$XTOP" "$@" --format json -i - --time 30%-55% >>parts
	"$XTOP" "$@" --format json -i "$file" --time 55%-100% >>parts
	"$XTOP" "$@" --format json -i "$file" --time 55%-100%,0%-30% >outer
	jq -s '{ whole: .[0], parts: .[1:4], outer: .[4] }' whole parts outer >out
	assert_json out "$sums [.whole] | sums | length > 0"
	assert_json out "$sums ([.whole] | sums) == (.parts | sums)"
	assert_json out "$sums ([.outer] | sums) == ([.parts[0, 2]] | sums)"
	assert_json out '[.whole.start_ns, .parts[].end_ns] == [.parts[].start_ns, .whole.end_ns]'
	assert_json out 'all(.parts[]; 0 < .start_ns and .start_ns < .end_ns)'
}

# Every time of each row, by the row's id and the path to the time.
TIMES='(.id // .tid // .name) as $id | paths(numbers) as $path |
	select($path[0] | test("^(total|exec|sched_wait|block|syscall.*|range|unknown)_ns$")) |
	[[$id, $path], getpath($path)]'
DELAYS='.samples[] | [.stack, .delay_ns]'

test_parts_of_a_perf_data_add_up() {
	record --switch-events -o perf.data >/dev/null
	adds_up perf.data '.events[].rows[] | [.sym, .samples]' report
	adds_up perf.data ".threads[] | $TIMES" summary
}

test_parts_of_a_recording_in_pipe_mode_add_up() {
	record -o - >piped
	adds_up piped '.events[].rows[] | [.sym, .samples]' report
}

test_parts_of_a_trace_dat_add_up() {
	need_samples
	adds_up "$XTOP_SAMPLES/trace-dat/guest-v7.dat" ".threads[] | $TIMES" summary
}

test_parts_of_a_go_trace_add_up() {
	go_trace
	adds_up trace ".goroutines[] | $TIMES" summary
	adds_up trace "$DELAYS" summary --profile sched
}

test_parts_of_a_real_go_trace_add_up() {
	local file=${XTOP_SAMPLES-}/go-trace/go1.26-a.trace

	need_samples
	adds_up "$file" "(.goroutines[], .regions[]) | $TIMES" summary
	adds_up "$file" "$DELAYS" summary --profile block
	run 0 "$XTOP" summary -i "$file" --time +1ms,+3ms --format json
	assert_json out '.duration_ns == 2e6 and ([.goroutines[].total_ns] | min > 0 and max == 2e6)'
	assert_json out 'all(.tasks[], .regions[]; .count > 0 and .max_ns <= 2e6)'
	mv out table
	run 0 "$XTOP" summary -i "$file" --time +1ms,+3ms --format chrome
	assert_eq "$(jq '[.traceEvents[].dur // 0 | . * 1000 | round] | add' out)" \
		"$(jq '[.goroutines[].total_ns] | add' table)"
}

test_trace_prints_each_event_in_one_part() {
	local file=${XTOP_SAMPLES-}/trace-dat/guest-v7.dat part

	need_samples
	"$XTOP" trace -i "$file" --format json >whole
	for part in 1 2; do
		gzip -c "$file" | "$XTOP" trace -i - --format json --time 50%/$part >part$part
		[ -s part$part ] || fail "part $part is empty"
	done
	cat part1 part2 | cmp - whole
}

write_slices() {
	cat >trace.json <<-EOF
		[{"ph": "X", "pid": 1, "tid": 1, "name": "outer", "ts": $1, "dur": 100},
		 {"ph": "X", "pid": 1, "tid": 1, "name": "inner", "ts": $(($1 + 5)), "dur": 50}]
	EOF
}

test_timeline_takes_shares_wherever_its_clock_begins() {
	local start

	for start in 1000 0 -30; do
		write_slices $start
		run 0 "$XTOP" timeline -i trace.json --time 10%/1,10%/10 --format folded
		assert_eq "$(sed 's/.*;//' out | sort | paste -sd,)" "inner 5000,outer 15000"
	done
	run 0 "$XTOP" timeline -i trace.json --time 0.00001,0.00003 --format folded
	assert_eq "$(sed 's/.*;//' out | sort | paste -sd,)" "inner 15000,outer 5000"
	run 1 "$XTOP" timeline -i trace.json --time 1,2
	assert_match err 'from -0.000030000 to 0.000070000$'
}

test_memory_takes_the_dumps_of_a_time() {
	chrome_two_dumps >trace.json
	"$XTOP" memory -i trace.json --format json | jq -c '.global_dumps[]' >whole
	"$XTOP" memory -i trace.json --format json --time 50%/1 | jq -c '.global_dumps[]' >first
	"$XTOP" memory -i trace.json --format json --time 50%/2 | jq -c '.global_dumps[]' >second
	assert_eq "$(wc -l <first) $(wc -l <second)" "1 1"
	cat first second | cmp - whole
	run 1 "$XTOP" memory -i trace.json --time 50%/1 --dump 1
}

# serves_as FILE PATH COMMAND...
serves_as() {
	serve -i "$1" --time 20%-60%
	get 200 "$2?format=json"
	"$XTOP" "${@:3}" -i "$1" --time 20%-60% --format json | cmp - out
	"$XTOP" "${@:3}" -i "$1" --format json >whole
	! cmp -s whole out || fail "--time changed nothing in $1"
	stop_server
}

test_serve_takes_a_time_of_each_kind() {
	go_trace
	serves_as trace /goroutines summary
	write_slices 1000
	serves_as trace.json /timeline timeline
	record --switch-events -o perf.data >/dev/null
	serves_as perf.data /threads summary
	need_samples
	serves_as "$XTOP_SAMPLES/trace-dat/guest-v7.dat" /threads summary
}

test_a_part_of_several_ranges_lasts_as_long_as_it_is_picked() {
	local start

	record --switch-events -o perf.data >/dev/null
	serve -i perf.data --time '+1ms,+3ms +10ms,+14ms'
	get 200 '/threads?format=json'
	start=$(jq .start_ns out)
	get 200 "/threads?format=json&from=$((start + 1000000))&to=$((start + 11000000))"
	assert_json out '.duration_ns == 3e6 and .threads[0].total_ns == 3e6'
	get 200 "/threads?format=json&to=$((start + 1000000))"
	assert_json out '.duration_ns == 1e6'
}

is_outside() {
	run 1 "$XTOP" "$@" --time 99999999,
	assert_match err 'lies outside .* runs from [0-9.]+ to [0-9.]+$'
	assert_no_match out .
}

test_a_time_outside_the_recording_is_an_error() {
	go_trace
	is_outside summary -i trace
	is_outside summary -i trace --format chrome
	is_outside serve --listen 127.0.0.1:0 -i trace
	chrome_two_dumps >trace.json
	is_outside memory -i trace.json
	is_outside timeline -i trace.json
	record --switch-events -o perf.data >/dev/null
	is_outside report -i perf.data
	is_outside summary -i perf.data
	is_outside summary -i perf.data --format chrome
	need_samples
	is_outside trace -i "$XTOP_SAMPLES/trace-dat/guest-v6.dat"
	is_outside summary -i "$XTOP_SAMPLES/trace-dat/guest-v6.dat"
}

test_a_live_run_takes_no_time() {
	run 129 "$XTOP" trace -e sched:sched_switch --time 1,2 -- true
	run 129 "$XTOP" serve --listen 127.0.0.1:0 --time 1,2 -- true
	run 129 "$XTOP" memory -p $$ --time 1,2
	run 129 "$XTOP" timeline --time 1,2
}

test_only_time_narrows_the_times_of_a_report() {
	local times options

	record -o perf.data >/dev/null
	times=$(perf script --ns -F time | sed -n '1p; $p' | tr -d ' :' | paste -sd,)
	for options in '' '--pid 1' '--comms none' -U; do
		# shellcheck disable=SC2086
		run 0 "$XTOP" report -i perf.data $options
		assert_match out "^# Time: $times$"
	done
	run 0 "$XTOP" report -i perf.data --time +1ns,+3ns --format json
	assert_json out '.events[0].samples == 0 and .end_ns - .start_ns == 2'
	assert_match err 'no sample is selected'
}

# pprof_says WHAT ARGUMENT...: that line of the real pprof, which cuts a duration to four characters.
pprof_says() {
	"$XTOP" "${@:2}" --format pprof >profile.gz
	HOME=$PWD go tool pprof -raw profile.gz | sed -n "s/^$1: //p"
}

go_profile_time() {
	date +%s%N -d "$(pprof_says Time summary --profile sched "$@" | cut -d' ' -f1-3)"
}

test_the_time_and_duration_of_pprof_follow_the_ranges() {
	local file=${XTOP_SAMPLES-}/go-trace/go1.26-a.trace ranges='+1ms,+3ms +10ms,+11.5ms'

	need_command go
	record --switch-events -o perf.data >/dev/null
	assert_eq "$(pprof_says Duration report -i perf.data --time "$ranges")" 3.5m
	assert_eq "$(pprof_says Duration summary --profile wall -i perf.data --time "$ranges")" 3.5m
	need_samples
	assert_eq "$(pprof_says Duration summary --profile sched -i "$file" --time "$ranges")" 3.5m
	assert_eq $(($(go_profile_time -i "$file" --time +1s,) - $(go_profile_time -i "$file"))) 1000000000
}

test_intervals_tile() {
	local command

	for command in top summary 'summary --profile wall'; do
		# shellcheck disable=SC2086
		run 0 "$XTOP" $command --iterations 3 -d 0.1 --format json -p $$
		jq -s . out >all
		assert_json all 'length == 3 and [.[:-1][].end_ns] == [.[1:][].start_ns]'
		assert_json all 'all(0 < .start_ns and .start_ns < .end_ns)'
		# shellcheck disable=SC2086
		run 0 "$XTOP" $command --iterations 2 -d 0.1 -p $$
		assert_eq "$(grep -cE '[0-9]\.[0-9]{9}(,| to )[0-9]+\.[0-9]{9}$' out)" 2
	done
}

rows() {
	awk '/^ +[0-9.]+%/ { print $2, $3 }'
}

test_sort_time_as_in_perf_report() {
	local quantum

	record -o perf.data >/dev/null
	for quantum in '' --time-quantum={7ms,1s,2500us,30000000}; do
		run 0 "$XTOP" report -i perf.data -n --sort time ${quantum:+"$quantum"}
		rows <out | sort >ours
		perf report -i perf.data --stdio -n --sort time ${quantum:+"$quantum"} | rows | sort >theirs
		[ -s theirs ] || fail "perf has no rows for '$quantum'"
		diff ours theirs || fail "other rows than perf's for '$quantum'"
	done
	run 0 "$XTOP" report -i perf.data -n --sort time,overhead,sym --time-quantum 10ms
	rows <out | sort -c -s -k2,2n
	run 129 "$XTOP" report -i perf.data --sort time --time-quantum 0
}

run_tests "$@"
