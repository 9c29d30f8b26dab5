#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf xtop timeline: phases, nesting, filters, stacks, and the traces of real programs.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/chrome-trace.sh
. "$ROOT/tests/lib/chrome-trace.sh"

# timeline_of EVENTS [OPTION...]: leaves the JSON result in ./out.
timeline_of() {
	chrome_trace "$1" >trace.json
	run 0 "$XTOP" timeline -i trace.json --format json "${@:2}"
}

# assert_rows KEY 'NAME:COUNT:TOTAL:SELF ...', in microseconds.
assert_rows() {
	assert_eq "$(jq -r "[.$1[] | [.name, .count, .total_ns / 1000, (.self_ns // empty) / 1000] | join(\":\")] | join(\" \")" out)" "$2" "$1"
}

test_counts_equal_the_reference_importers() {
	local expected bound

	need_samples
	for expected in "$XTOP_SAMPLES"/chrome-trace/*.expected.json; do
		run 0 "$XTOP" timeline -i "${expected%.expected.json}".json* --format json
		# The reference importer knows no flows by bind_id.
		[[ $expected = */webview.* ]] && bound=624 || bound=0
		# shellcheck disable=SC2016
		assert_json out --argjson bound $bound --slurpfile want "$expected" '. as $got | $want[0] | del(.global_dumps) |
			.flow_links += $bound | . == with_entries(.value = $got[.key])'
	done
}

test_every_phase_is_handled() {
	chrome_every_phase >trace.json
	run 0 "$XTOP" timeline -i trace.json --format json
	assert_json out '[.events, .processes, .threads, .slices, .toplevel_slices, .async_slices, .flow_links, .counters, .samples,
		.import_errors, .browser_pid, .gpu_pid, (.phases | length)] == [27, 3, 3, 5, 3, 3, 2, 1, 2, 0, 1, 2, 22]'
	assert_json out '.process_list[0] | .name == "Browser é😀" and .labels == "tab" and (.threads | map(.tid)) == [1, 5]'
	assert_rows slices_by_total 'outer:1:20:14.75 inner:1:5.25:5.25 mark:1:0:0 new:1:0:0 old:1:0:0'
	assert_rows async_by_total 'load:1:10 load:parse:1:6 fetch:1:5 ping:1:0'
	assert_eq "$(cat err)" ""
}

test_text_lists_processes_threads_and_slices() {
	chrome_every_phase >trace.json
	run 0 "$XTOP" timeline -i trace.json -E 1
	assert_match out '^ +1 +5 +20.00 us  Browser é😀  \(tab\)  \[browser process\]$'
	assert_match out '^ +2 +0 +0 ns    CrGpuMain$'
	assert_match out 'Slices by self time, the top 1 of 5'
	assert_match out '20.00 us +14.75 us +1 +20.00 us  outer  \[c\]'
	assert_no_match out inner
}

test_nesting_is_by_containment_in_any_order() {
	timeline_of 'x("leaf"; 10; 2), x("mid"; 10; 5), x("next"; 20; 9), x("root"; 0; 20)'
	assert_rows slices_by_total 'root:1:20:15 next:1:9:9 mid:1:5:3 leaf:1:2:2'
	assert_rows slices_by_self 'root:1:20:15 next:1:9:9 mid:1:5:3 leaf:1:2:2'
	assert_json out '.toplevel_slices == 2'
}

test_partly_overlapping_slices_are_both_kept() {
	timeline_of 'x("root"; 0; 20), x("a"; 0; 12), x("b"; 8; 10), x("late"; 15; 7)'
	assert_rows slices_by_total 'root:1:20:2 a:1:12:12 b:1:10:10 late:1:7:7'
}

test_rounding_does_not_push_a_child_out_of_its_parent() {
	# On each of the first two threads both end together, in the doubles that the tracer had.
	cat >trace.json <<-'EOF'
		[{"ph":"X","tid":1,"name":"outer","ts":0,"dur":2.0012}, {"ph":"X","tid":1,"name":"inner","ts":1.0006,"dur":1.0006},
		 {"ph":"X","tid":2,"name":"day","ts":1700000000000000.2,"dur":9.75}, {"ph":"X","tid":2,"name":"night","ts":1700000000000001.8,"dur":8.25},
		 {"ph":"X","tid":3,"name":"a","ts":0,"dur":1}, {"ph":"X","tid":3,"name":"next","ts":1,"dur":0.001},
		 {"ph":"X","tid":4,"name":"b","ts":0,"dur":1}, {"ph":"X","tid":4,"name":"beside","ts":0.5,"dur":0.502}]
	EOF
	run 0 "$XTOP" timeline -i trace.json --format folded
	assert_eq "$(xargs <out)" 'a 1000 b 1000 beside 502 day 1600 day;night 8150 next 1 outer 1001 outer;inner 1000'
	run 0 "$XTOP" timeline -i trace.json --format json
	assert_json out '.toplevel_slices == 6'
}

test_recursion_counts_once_in_the_total() {
	timeline_of 'x("f"; 0; 10), x("g"; 1; 8), x("f"; 2; 4), x("f"; 20; 1)'
	assert_rows slices_by_total 'f:3:11:7 g:1:8:4'
}

test_unfinished_slices_run_to_the_last_time() {
	timeline_of 'ev("B"; "open"; 0), ev("X"; "no dur"; 40), (x("other"; 10; 90) | on(2; 2))'
	assert_rows slices_by_total 'open:1:100:40 other:1:90:90 no dur:1:60:60'
	assert_json out '.unfinished_slices == 2'
}

test_unmatched_events_are_counted_by_kind() {
	timeline_of 'ev("E"; "a"; 0), ev("B"; "a"; 5) + {args: {k: 1, l: 1}}, ev("B"; "a"; 4), ev("E"; "a"; 4),
		ev("E"; "any name"; 6) + {args: {k: 2, m: 2}}, ev("V"; "a"; 1), ev("long"; "a"; 1), (meta("odd"; {}) | on(9; 9)),
		ev("b"; "no id"; 1), link("S"; "a"; 1; 1), link("S"; "a"; 2; 1), link("e"; "b"; 3; 1),
		link("s"; "a"; 1; 1), link("s"; "a"; 2; 1), link("f"; "b"; 3; 1), link("f"; "a"; 4; 1), ev("C"; "empty"; 1),
		meta("trace_buffer_overflowed"; {})'
	assert_json out '.import_errors == 13 and .import_errors_by_kind == {unknown_phase: 2, unknown_metadata: 1,
		unmatched_end: 1, backwards: 2, repeated_arg: 1, no_name_or_id: 1, async_reopened: 1, async_unopened: 1,
		flow_restarted: 1, flow_unstarted: 1, empty_counter: 1}'
	assert_json out '[.slices, .processes, .flow_links, .async_slices, .unfinished_async_slices, .counters] == [1, 1, 1, 0, 1, 0]'
	assert_match err "unknown phase 'V': 1"
	assert_match err 'unmatched E events.*: 1'
	assert_match err 'buffer overflowed'
}

test_async_ids_are_matched_in_time_order_and_by_scope() {
	# shellcheck disable=SC2016
	timeline_of 'def two($ph; $name; $ts; id): ev($ph; $name; $ts) + {id2: id};
		link("e"; "reused"; 9; 1), link("b"; "reused"; 5; 1), link("b"; "reused"; 0; "1"), link("e"; "reused"; 2; 1),
		two("b"; "global"; 0; {global: 1}), (two("e"; "global"; 7; {global: 1}) | on(2; 2)),
		two("b"; "local"; 0; {local: 1}), (two("e"; "local"; 1; {local: 1}) | on(2; 2)), two("e"; "local"; 3; {local: 1})'
	assert_rows async_by_total 'global:1:7 reused:2:6 local:1:3'
	assert_json out '.import_errors_by_kind == {async_unopened: 1}'
}

test_counters_differ_by_process_category_name_and_id() {
	timeline_of '(ev("C"; "n"; 1) + {args: {v: 1}} | ., ., on(1; 2), on(2; 1), . + {cat: "d"}, . + {id: 1}, . + {name: "m"}, .args = {})'
	assert_json out '[.counters, .threads, .import_errors] == [5, 0, 0]'
}

test_the_last_browser_and_gpu_processes_win() {
	timeline_of 'thread(9; 1; "CrBrowserMain"), thread(3; 1; "CrBrowserMain"), thread(4; 1; "VizCompositorThread")'
	assert_json out '[.browser_pid, .gpu_pid] == [3, 4]'
}

test_filters_pick_processes_threads_categories_and_times() {
	local events='thread(1; 1; "CrBrowserMain"), thread(1; 2; "io"), (meta("process_name"; {name: "Tab"}) | on(12; 0)),
		x("a"; 1000; 100), x("b"; 1020; 10) + {cat: "v8,gc"}, (x("c"; 1000; 30) | on(1; 2)), (x("d"; 1090; 20) | on(12; 1))'

	timeline_of "$events" -p 12
	assert_rows slices_by_total 'd:1:20:20'
	assert_json out '.slices == 4 and .selected_slices == 1 and (.process_list | map(.pid)) == [12]'
	timeline_of "$events" -p Tab,browser -t 1
	assert_rows slices_by_total 'a:1:100:90 d:1:20:20 b:1:10:10'
	timeline_of "$events" -t io
	assert_rows slices_by_total 'c:1:30:30'
	timeline_of "$events" -c gc,other
	assert_rows slices_by_total 'b:1:10:10'
	timeline_of "$events" --time 0.001025,0.00109
	assert_rows slices_by_total 'a:1:65:60 b:1:5:5 c:1:5:5'
	timeline_of "$events" --time +95us,
	assert_rows slices_by_total 'd:1:15:15 a:1:5:5'
	timeline_of "$events" -c g
	assert_match err 'no slice passes'
}

test_wrong_usage_is_refused() {
	run 129 "$XTOP" timeline
	run 129 "$XTOP" timeline -i x --time 5
	assert_match err 'not a range of time'
	run 129 "$XTOP" timeline -i x --time 5,4
	run 129 "$XTOP" timeline -i x --format chrome
}

test_stacks_hold_self_times() {
	need_command go
	chrome_trace 'x("main"; 0; 10), x("work"; 1; 3), x("work"; 5; 2.5), (x("main"; 0; 1) | on(1; 2))' >trace.json
	run 0 "$XTOP" timeline -i trace.json --format folded
	assert_eq "$(cat out)" $'main 5500\nmain;work 5500'
	run 0 "$XTOP" timeline -i trace.json --format pprof -o trace.pb.gz
	run 0 go tool pprof -top -unit=ns trace.pb.gz
	assert_match out ' 5500ns .* 11000ns .* main$'
}

test_the_flame_graph_holds_the_slices_as_text() {
	chrome_trace 'x("OuterSlice"; 0; 10), x("<img src=x>"; 1; 3)' >trace.json
	run 0 "$XTOP" timeline -i trace.json --format html
	assert_match out '^<!DOCTYPE html>'
	assert_match out OuterSlice
	assert_match out 'img src=x'
	assert_no_match out '<img src=x'
}

test_slices_nest_deeper_than_stacks_go() {
	chrome_trace 'range(5000) | x("f"; .; 10000 - 2 * .)' >trace.json
	run 0 "$XTOP" timeline -i trace.json --format folded
	assert_eq "$(awk '{ sum += $2 } END { print sum }' out)" 10000000 "the sum of the stacks"
}

test_names_stay_text() {
	chrome_trace 'thread(1; 1; "\u001b[2J"), x("a\u0000b\u001b]0;x\n</script>"; 0; 1) + {cat: "\u009b"}' >trace.json
	run 0 "$XTOP" timeline -i trace.json
	assert_no_match out $'\e|\u009b'
	assert_match out 'a\\xffb\\x1b]0;x\\x0a</script>'
}

test_clang_time_trace() {
	need_command clang
	printf '#include <stdio.h>\nint main(void) { return puts("x"); }\n' >hello.c
	clang -O1 -c -ftime-trace -ftime-trace-granularity=0 hello.c
	run 0 "$XTOP" timeline -i hello.json --format json
	# shellcheck disable=SC2016
	assert_json out --slurpfile raw hello.json '($raw[0].traceEvents | map(select(.ph == "X"))) as $x | .slices == ($x | length) and
		.import_errors == 0 and (.slices_by_total[] | select(.name == "Backend").total_ns) == ($x[] | select(.name == "Backend").dur * 1000)'
	run 0 "$XTOP" timeline -i hello.json --format folded
	assert_match out '^ExecuteCompiler;Frontend;'
}

test_node_trace_events() {
	need_command node
	node --trace-events-enabled -e 'setTimeout(() => require("fs").statSync("."), 1)'
	run 0 "$XTOP" timeline -i node_trace.1.log --format json
	# shellcheck disable=SC2016
	assert_json out --slurpfile raw node_trace.1.log '$raw[0].traceEvents as $all | .events == ($all | length) and
		.slices == ($all | map(select(.ph | test("[BXIiR]"))) | length) and .health.dropped == 0'
	assert_json out 'any(.async_by_total[]; .name == "Timeout") and any(.process_list[].threads[]; .name == "JavaScriptMainThread")'
}

test_times_cut_to_microseconds_keep_a_child_in_its_parent() {
	timeline_of 'x("outer"; 0; 999), x("inner"; 1; 999), x("leaf"; 2; 998), x("next"; 999; 1)'
	assert_rows slices_by_total 'outer:1:999:1 inner:1:998:1 leaf:1:997:997 next:1:1:1'
	assert_json out '.toplevel_slices == 2'
}

test_async_slices_nest_by_category_scope_and_id() {
	# shellcheck disable=SC2016
	local pair='def pair($name; $from; $to): link("b"; $name; $from; 0), link("e"; $name; $to; 0);'

	timeline_of "$pair"' pair("Source"; 30; 50), pair("Source"; 20; 60), pair("Source"; 10; 90), link("b"; "Source"; 0; 0)'
	assert_rows async_by_total 'Source:3:80'
	assert_json out '[.async_slices, .unfinished_async_slices, .import_errors, .async_by_total[0].max_ns] == [3, 1, 0, 80000]'
	timeline_of "$pair"' pair("a"; 0; 10), pair("a"; 5; 30) + {cat: "d"}, pair("a"; 6; 18) + {scope: "s"}'
	assert_rows async_by_total 'a:1:25 a:2:22'
}

test_flows_that_slices_carry_are_linked() {
	# shellcheck disable=SC2016
	local bound='def bound($ts; $id; $in; $out): x("a"; $ts; 1) + {bind_id: $id, flow_in: $in, flow_out: $out};'

	timeline_of "$bound"' bound(20; "0xa"; true; false), bound(10; "0xa"; true; true), bound(0; "0xa"; false; true)'
	assert_json out '.flow_links == 2'
	timeline_of "$bound"' bound(0; 1; true; false), bound(0; 1; false; true), bound(5; 1; true; false),
		bound(6; 2; true; false), bound(7; 1; false; false), link("f"; "a"; 9; 1)'
	assert_json out '.flow_links == 2 and .import_errors_by_kind == {flow_unstarted: 1}'
}

run_tests "$@"
