#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The wall profile in each format, and the ranges and threads that routes take.
# builds: release asan
# shellcheck disable=SC2016 # jq expands its own variables
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/live.sh
. "$ROOT/tests/lib/live.sh"
# shellcheck source=tests/lib/serve.sh
. "$ROOT/tests/lib/serve.sh"

# Each of these gives {"TID STATE": NS}.
SUMS='def sums: map(select(.[1] > 0)) | group_by(.[0]) | map({(.[0][0]): (map(.[1]) | add)}) | add;
	def of_profile: [.samples[] | ["\(.tid) \(.state)", .delay_ns]] | sums;
	def of_table: [.threads[] | .tid as $tid |
		.block_ns + {running: .exec_ns, runnable: .sched_wait_ns, unknown: .unknown_ns} |
		to_entries[] | ["\($tid) \(.key)", .value]] | sums;'

# adds_up PROFILE TABLE
adds_up() {
	assert_json "$1" --slurpfile table "$2" "$SUMS"'(.samples | length > 0) and of_profile == ($table[0] | of_table)'
}

# routes_add_up [PARAMETERS]: leaves the profile in ./out.
routes_add_up() {
	fetch "/threads?format=json&${1-}" -f >table
	get 200 "/wall?format=json&${1-}"
	adds_up out table
}

# Sets START and END to the times of the run so far.
find_times() {
	read -r START END < <(fetch '/?format=json' | sed -E 's/.*"start_ns":([0-9]+),"end_ns":([0-9]+).*/\1 \2\n/')
}

# The whole run, and three ranges that divide it, each agree with the table and with each other.
ranges_add_up() {
	local range

	find_times
	local first=$((START + (END - START) / 3)) second=$((START + (END - START) * 3 / 4))

	for range in "to=$first" "from=$first&to=$second" "from=$second"; do
		routes_add_up "$range"
		assert_no_match headers Xtop-Widened
		jq .samples[] out >>parts
	done
	routes_add_up
	assert_json out --slurpfile parts parts "$SUMS"'of_profile == ({samples: $parts} | of_profile)'
}

# record PERF_OPTION...
record() {
	need_root "to record the scheduler"
	need_command perf
	HOME=$PWD unshare -m perf record -q -N -o perf.data "$@" -- "$WORKLOADS/waits" 1 truth
}

folded_total() {
	awk '{ sum += $NF } END { printf "%.0f\n", sum }' "$1"
}

test_running_and_waiting_stacks_of_a_thread_join() {
	need_root "to follow the scheduler"
	run 0 unshare -m "$XTOP" summary --profile wall --format json -- "$WORKLOADS/waits" 1 truth
	assert_json out --slurpfile truth truth '.samples as $all | $truth | length == 7 and all(. as $own |
		[$all[] | select(.tid == $own.tid and .name == $own.name) | .delay_ns] | add | . / $own.wall_ns | . > 0.9 and . < 1.3)'
	assert_json out 'def root($name; $state; $function):
			[.samples[] | select(.name == $name and .state == $state and (.stack | index($function)))] |
			max_by(.delay_ns).stack[-1];
		[root("burner"; "running"; "burn_cpu"), root("waiter"; "lock"; "wait_for_lock"),
		 root("receiver"; "net"; "wait_for_request")] | unique | length == 1 and (.[0] | test("clone"))'
	# main() has a large frame and does its work at the end, when the copies of stacks have become small.
	assert_json out '[.samples[] | select(.stack | index("main")) |
		select(.state == "sleep" or .stack[-1] != "[truncated]") | .stack[-1]] | unique == ["_start"]'
}

test_a_live_run_adds_up_in_every_format_and_range() {
	local tid total

	serve_live --overhead none --keep-serving -- "$WORKLOADS/waits" 1 truth
	wait_until metric_is xtop_sampling = 0
	ranges_add_up
	total=$(jq '[.samples[].delay_ns] | add' out)
	get 200 '/wall?format=folded'
	assert_eq "$(folded_total out)" "$total"
	assert_match out ';play;wait_for_lock;.* [0-9]+$'
	get 200 '/wall?format=text'
	assert_match out '^# +[0-9.]+% +[0-9.]+ m?s  lock$'
	assert_match out '% .* burner \(running\)$'
	shows /wall "\"nodes\":\[-1,[0-9]+,$total,.*\"states\":.*\"running\":\[-1,"

	tid=$(jq 'select(.name == "waiter").tid' truth)
	routes_add_up "tid=$tid&last=0.5"
	assert_json out --argjson tid "$tid" '.end_ns - .start_ns <= 5e8 and all(.samples[]; .tid == $tid)'
	get 200 "/wall?tid=$tid&state=lock&format=json"
	assert_json out 'all(.samples[]; .state == "lock")'
	get 400 '/wall?state=asleep'

	need_command go
	HOME=$PWD run 0 go tool pprof -raw "$URL/debug/pprof/wall?last=100"
	assert_match out 'wall/nanoseconds'
	assert_match out 'name:\[waiter\] state:\[lock\]'
	assert_eq "$(awk '/^ +[0-9]+ +[0-9]+: / { sum += $2 } END { printf "%.0f", sum }' out)" "$total"
	stop_server
}

# Waits that are still open count too, whatever their reason turns out to be.
test_a_range_of_a_run_that_goes_on_is_filled_by_each_thread() {
	spawn "$WORKLOADS/waits" 100 truth
	serve_live --overhead none -p $!
	wait_until shows '/block?format=folded' wait_for_lock
	sleep 1
	for _ in {1..5}; do
		get 200 '/wall?format=json&last=0.5'
		assert_json out '(.end_ns - .start_ns) as $ns | $ns == 5e8 and
			(.samples | group_by(.tid) | map(map(.delay_ns) | add) == [range(8) | $ns])'
	done
	stop_server
}

test_it_adds_up_without_privileges() {
	need_root "to become nobody"
	cp "$XTOP" "$STACKS" .
	SERVER_PREFIX=("${AS_NOBODY[@]}")
	XTOP=./perf-xtop serve --keep-serving -- ./stacks 1 1
	wait_until metric_is xtop_sampling = 0
	ranges_add_up
	assert_json out 'any(.samples[]; .state == "running" and (.stack | index("worker")))'
	stop_server
}

# recording_adds_up: leaves the profile in ./out.
recording_adds_up() {
	serve -i perf.data
	ranges_add_up
	stop_server
	"$XTOP" summary -i perf.data --format json >table 2>err
	run 0 "$XTOP" summary -i perf.data --profile wall --format json
	adds_up out table
}

test_a_recording_with_samples_adds_up() {
	local plugin=$BUILD/plugins/dlfilter-xtop.so

	record -g --switch-events -e cpu-clock -e sched:sched_switch -e sched:sched_waking
	recording_adds_up
	assert_json out '[.samples[] | select(.name == "burner" and .state == "running")] | max_by(.delay_ns).stack | index("burn_cpu")'
	mv out want
	run 0 env LD_PRELOAD="$(ldd "$plugin" | awk '/libasan/ { print $3 }')" LSAN_OPTIONS=detect_leaks=0 \
		perf script -f --dlfilter "$plugin" --dlarg profile=wall --dlarg format=json
	cmp want out
}

test_a_recording_without_samples_or_wakeups_adds_up() {
	record --switch-events -e dummy
	recording_adds_up
	assert_json out '[.samples[] | select(.state == "running").stack] | unique == [["[no samples]"]]'
}

# touches_in PATH
touches_in() {
	fetch "$1&format=folded" -f | awk '/touch_pages / { sum += $NF } END { print sum + 0 }'
}

has_touches() {
	[ "$(touches_in '/cpu?')" = "$1" ]
}

test_a_spike_is_found_again() {
	local before after

	start_faults later 300
	spawn sleep 100
	serve_live --call-graph fp -e page-faults:u -c 1 --waits threads -p "$pid,$!"
	find_times
	before=$END
	kill -USR1 "$pid"
	wait_until has_touches 600
	find_times
	after=$END
	sleep 2
	assert_eq "$(touches_in "/cpu?from=$before&to=$after")" 600
	assert_eq "$(touches_in "/cpu?to=$before") $(touches_in "/cpu?from=$after")" "0 0"
	assert_eq "$(touches_in '/debug/pprof/profile?last=1') $(touches_in '/debug/pprof/profile?last=100')" "0 600"
	get 200 '/threads?format=json&name=late-thread'
	assert_eq "$(touches_in "/cpu?tid=$(jq '.threads[0].tid' out)") $(touches_in "/cpu?tid=$pid")" "300 0"
	get 200 "/cpu?from=$before&to=$after"
	assert_match headers "^Xtop-Range: from=$before&to=$after"
	assert_no_match out 'id="refresh"'

	for range in to=0 "to=$((START - 1))" "from=$((END * 2))" "from=$after&to=$before"; do
		get 400 "/cpu?$range"
		assert_match out "lasts from $START to"
	done
	for range in from=-1 to=1e9 from=99999999999999999999 last=0 last=soon 'last=1&seconds=1' 'from=1&last=1' tid=-1; do
		get 400 "/threads?$range"
	done
	stop_server
}

test_an_old_range_is_widened_and_says_so() {
	local range

	"$TOOLS/gen-perf-data" --samples 1000000 --depth 8 >perf.data
	serve -i perf.data --stack-memory 1M
	find_times
	range="from=$((START + 1001))&to=$((START + 2001))"
	get 200 "/cpu?$range&format=json"
	assert_json out ".widened and .start_ns < $((START + 1001)) and .end_ns > $((START + 2001))"
	get 200 "/cpu?$range&format=folded"
	assert_match headers '^Xtop-Widened: true'
	shows "/cpu?$range&format=text" '^# The range was widened'
	shows "/cpu?$range" '>widened to whole slices<'
	need_command go
	HOME=$PWD run 0 go tool pprof -comments "$URL/debug/pprof/profile?$range"
	assert_match out '^The range was widened'
	stop_server
}

test_folded_stacks_are_shown_and_counted() {
	serve_live --keep-serving --stack-memory 64K -F 5000 -- "$WORKLOADS/random-stacks" 2
	wait_until metric_is xtop_sampling = 0
	routes_add_up
	assert_json out 'any(.samples[]; .stack[-1] == "[other callers]")'
	shows '/wall?format=text' '^# To bound memory, stacks that hold'
	get 200 '/cpu?format=folded'
	assert_eq "$(folded_total out)" "$(metric xtop_samples_total)"
	stop_server
}

run_tests "$@"
