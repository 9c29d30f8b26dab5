#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# perf xtop trace on recordings of the function tracers. The live ones run in the guest.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/calls.sh
. "$(dirname "$0")/../lib/calls.sh"

# record: makes t.dat of the lines "MICROSECONDS CPU PID WHAT" on standard input. WHAT is
# "> FUNCTION DEPTH", "< FUNCTION DEPTH MICROSECONDS", or an event as gen-ftrace takes it.
record() {
	awk '{ $1 = sprintf("%.0f", 1e9 + $1 * 1000) }
		$4 == ">" { $4 = "funcgraph_entry" }
		$4 == "<" { $4 = "funcgraph_exit"; $7 = sprintf("0 %.0f %s", $1 - $7 * 1000, $1) } 1' |
		"$TOOLS/gen-ftrace" --script t.dat
}

# A read that sleeps, moves to another CPU and is interrupted, beside a second thread.
record_a_read() {
	record <<-END
		0 0 100 > read 0
		10 0 100 > lock 1
		15 0 100 < lock 1 5
		20 0 100 > fill 1
		30 0 100 > schedule 2
		40 0 101 > lock 0
		42 0 101 < lock 0 2
		530 1 100 < schedule 2 500
		540 1 100h > tick 2
		547 1 100h < tick 2 7
		550 1 100 > lock 2
		553 1 100 < lock 2 3
		560 1 100 < fill 1 540
		600 1 100 < read 0 600
	END
}

# assert_graph WANT OPTION...: the calls, with a dot for each level.
assert_graph() {
	run 0 perf-xtop trace -i t.dat "${@:2}"
	assert_eq "$(sed 's/.*|  //; s/  /./g' out | xargs)" "$1"
}

assert_folded() {
	run 0 perf-xtop trace -i t.dat --format folded "${@:2}"
	assert_eq "$(xargs <out)" "$1"
}

test_graphs_and_stacks_read_as_in_trace_cmd() {
	need_command trace-cmd
	need_root "to keep trace-cmd from mounting tracefs"
	for options in "" "--version 7 --codec zstd" "--long 4 --big-endian"; do
		# shellcheck disable=SC2086
		{
			random_calls 3 4000
			echo 9000000000000 0 100 kernel_stack 2 f1 f2
			echo 9000000000001 0 100 kernel_stack 10 f1 f2 f3 f4 f5 f6 f7 f8 f9 f1
		} | "$TOOLS/gen-ftrace" --script $options t.dat
		run 0 perf-xtop trace -i t.dat
		assert_match out '\$ [0-9]{7,} us \|'
		unshare -m trace-cmd report -t t.dat | tail -n +2 | diff - out
	done
}

test_a_profile_adds_up_to_what_trace_cmd_prints() {
	need_command trace-cmd
	need_root "to keep trace-cmd from mounting tracefs"
	random_calls 3 4000 short | "$TOOLS/gen-ftrace" --script t.dat
	unshare -m trace-cmd report t.dat | awk -F '|' 'NF == 2 {
		split($1, head, " "); thread = head[1]; name = $2; gsub(/[ (){};]/, "", name)
		if (name != "")
			stack[thread, ++depth[thread]] = name
		if ($2 ~ /{/)
			next
		match($1, /[0-9.]+ us/); ns = substr($1, RSTART, RLENGTH - 3); sub(/\./, "", ns)
		d = depth[thread]--; name = stack[thread, d]
		for (i = 1; i < d && stack[thread, i] != name; i++);
		calls[name]++; total[name] += i == d ? ns : 0; self[name] += ns
		if (d > 1)
			self[stack[thread, d - 1]] -= ns
	} END { for (name in calls) printf "%s %d %.0f %.0f\n", name, calls[name], self[name], total[name] }' | sort >want
	run 0 perf-xtop trace -i t.dat --profile --format json
	assert_json out '(.functions | length > 20) and (.functions | map(.self_ns) | add) == (.samples | map(.self_ns) | add)'
	jq -r '.functions[] | "\(.sym) \(.calls) \(.self_ns) \(.total_ns)"' out | sort | diff want -
}

test_filters_pick_the_calls_that_the_kernel_would() {
	record_a_read
	assert_graph 'read() { .lock(); .fill() { ..schedule() { lock(); ..} ..tick(); ..lock(); .} }'
	assert_graph 'read() { .lock(); lock(); .lock(); }' -l 'rea?,lock'
	assert_graph 'read() { .schedule(); .tick(); }' -n lock -n fill
	assert_graph 'fill() { .schedule(); .lock(); }' -g fill --graph-opts noirqs
	assert_graph 'read() { .lock(); }' --nograph-funcs fill -t 100
	assert_graph 'read() { .lock(); .fill(); } /* read */' --graph-opts depth=2,tail -t 100
	assert_graph 'fill();' -g fill --max-graph-depth 1
	assert_graph '..} /* schedule */ .} /* fill */ } /* read */' --graph-opts thresh=500
	assert_graph '.} /* fill */ } /* read */' --graph-opts thresh=0.51ms
	assert_graph '..lock(); .} /* fill */' --time 1.00055,1.00056
}

test_a_profile_has_self_and_total_time_in_each_format() {
	local stacks='lock 2000 read 55000 read;fill 30000 read;fill;lock 3000 read;fill;schedule 500000 read;fill;tick 7000 read;lock 5000'

	record_a_read
	assert_folded "$stacks"
	run 0 perf-xtop trace -i t.dat --sort total
	assert_eq "$(grep -v '^#' out | head -n 2 | xargs)" \
		'9.14% 55.00 us 99.67% 600.00 us 1 600.00 us read 4.98% 30.00 us 89.70% 540.00 us 1 540.00 us fill'
	run 0 perf-xtop trace -i t.dat --profile --format json
	assert_json out '.functions[0].sym == "schedule" and .functions[3] == {sym: "lock", calls: 3, self_ns: 10000, total_ns: 10000, max_ns: 5000}'
	run 0 perf-xtop trace -i t.dat --format html
	assert_match out schedule
	run 0 perf-xtop trace -i t.dat --format chrome -o slices.json
	run 0 perf-xtop timeline -i slices.json --format folded
	assert_match out 'read;fill;schedule 500000$'
	run 0 perf-xtop trace -i t.dat --format json
	assert_json out -s '.[-1] | .function == "read" and .depth == 0 and .duration_ns == 600000'
	run 0 perf-xtop trace -i t.dat --format pprof -o calls.pb.gz
	zcat calls.pb.gz >raw
	assert_match raw 'schedule'
}

test_a_profile_of_a_time_range_takes_the_part_of_each_call_in_it() {
	record_a_read
	assert_folded 'read 0 read;fill 10000 read;fill;schedule 30000 read;fill;tick 5000' --time 1.0005,1.000545
}

test_returns_alone_give_whole_stacks() {
	record_a_read
	assert_folded 'read 60000 read;fill 33000 read;fill;schedule 500000 read;fill;tick 7000' --graph-opts thresh=6
	record <<-END
		10 0 100 < a 2 5
		20 0 100 < b 1 18
		40 0 100 < a 1 10
	END
	assert_folded '[unknown];a 10000 [unknown];b 13000 [unknown];b;a 5000'
}

test_lost_and_unfinished_calls_add_no_time() {
	record <<-END
		0 0 100 > outer 0
		10 0 100 > first 1
		20 0 100 < first 1 10
		30 0 100 > second 1
		0 0 0 lost
		900 0 100 > third 1
		910 0 100 < third 1 10
		920 0 100 < outer 0 920
	END
	assert_folded 'outer 10000 outer;first 10000 outer;third 10000'
	assert_match err 'lost'
	run 0 perf-xtop trace -i t.dat --profile
	assert_match out '^# 2 more calls were not seen to return'
}

test_the_idle_tasks_of_cpus_are_apart() {
	record <<-END
		0 0 0 > idle 0
		1 1 0 > poll 0
		2 0 0 > halt 1
		5 0 0 < halt 1 3
		6 1 0 < poll 0 5
		9 0 0 < idle 0 9
	END
	assert_folded 'idle 6000 idle;halt 3000 poll 5000'
}

test_the_function_tracer_is_counted_by_stack() {
	record <<-END
		0 0 100 function read main
		1 1 101 function lock write
		2 0 100 kernel_stack 4 trampoline read main start
		3 0 100 function lock read
	END
	assert_folded 'read;lock 1 start;main;read 1 write;lock 1'
	run 0 perf-xtop trace -i t.dat --profile
	assert_eq "$(grep -v '^#' out | xargs)" '66.67% 2 lock 33.33% 1 read'
	run 0 perf-xtop trace -i t.dat -l lock --format json
	assert_json out -s 'map(.caller) == ["write", "read"]'
}

test_a_stack_goes_with_its_event_across_an_interrupt() {
	record <<-END
		0 0 100 softirq_entry 1
		1 0 100h irq_handler_exit 5
		2 0 100h kernel_stack 1 handler
		3 0 100 kernel_stack 2 inner outer
	END
	run 0 perf-xtop trace -i t.dat -e softirq_entry -T --format json
	assert_json out -s 'map(.stack) == [null, ["inner", "outer"]] and (.[1].fields.caller | length == 2)'
	run 0 perf-xtop trace -i t.dat -e softirq_entry --format json
	assert_json out -s 'length == 1'
}

test_names_stay_text_and_a_wild_depth_is_damage() {
	printf '0 0 100 > a\033[1m 0\n1 0 100 < a\033[1m 0 1\n2 0 100 > deep 256\n3 0 100 > below -1\n' | record
	for option in --no-profile --profile --format=folded; do
		run 2 perf-xtop trace -i t.dat $option
		assert_match out 'a\\x1b\[1m'
		assert_match err 'nested more than 256 deep'
	done
}

test_what_cannot_work_is_refused_with_its_reason() {
	record_a_read
	while IFS='|' read -r status options message; do
		# shellcheck disable=SC2086
		run "$status" perf-xtop trace $options
		assert_match err "$message"
	done <<-END
		129|--tracer wakeup|function or function_graph
		129|--tracer function -T|name some with -l
		129|--tracer function -g read|need --tracer function_graph
		129|-l read:traceoff|no pattern
		129|-i t.dat -l !read|leave some out with -n
		129|-i t.dat -l 12|no pattern
		129|--graph-opts depth=-1|Use depth=N
		129|--tracer function --filter pid==1|pick functions with -l
		129|-e sched --format folded|leave out -e
		129|-i t.dat -l :mod:ext4|act while recording
		1|-i t.dat --tracer function|no calls from the function tracer
		1|-i t.dat -l nothing|pass the filters
	END
}

run_tests "$@"
