#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: release
#
# The examples, flags, JSON keys, routes and plugin of the released manual: see lib/released.sh.
# Examples that watch the whole system, pick processes by name or use a fixed port are in
# system/guest-released.sh. Only durations are cut short.

# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/own-mounts.sh
. "$ROOT/tests/lib/own-mounts.sh"
# shellcheck source=tests/lib/released.sh
. "$ROOT/tests/lib/released.sh"
# shellcheck source=tests/lib/serve.sh
. "$ROOT/tests/lib/serve.sh"
# shellcheck source=tests/lib/chrome-trace.sh
. "$ROOT/tests/lib/chrome-trace.sh"
# shellcheck source=tests/lib/go-trace.sh
. "$ROOT/tests/lib/go-trace.sh"

write_big_tar() {
	seq 300000 >big.tar
}

write_go_trace() {
	go_first_generation | "$TOOLS/gen-go-trace" 26 >trace.out
}

# Four memory dumps, and a browser and a renderer that are busy for three seconds.
write_browser_trace() {
	# shellcheck disable=SC2016
	chrome_trace 'thread(1; 1; "CrBrowserMain"), x("task"; 0; 3000000),
		thread(2; 2; "CrRendererMain"), (x("layout"; 0; 3000000) | on(2; 2)),
		link("b"; "fetch"; 1; 7), link("e"; "fetch"; 9; 7),
		(range(4) as $n | piece("0x\($n)"; 1; $n * 1000; {level_of_detail: "detailed",
			process_totals: {resident_set_bytes: "1000"}, process_mmaps: {vm_regions: [region("[heap]"; 1024)]},
			allocators: {"v8/main": node("a"; 9 + $n)}}))' | gzip >trace.json.gz
}

is_profile() {
	is_result "$1" '.events[]' 'name samples period rows' '.events[].rows[]' "samples period $2"
}

is_go_summary() {
	local times='total_ns exec_ns sched_wait_ns syscall_ns syscall_blocked_ns block_ns range_ns'

	is_result "$1" . 'duration_ns' '.goroutines[]' "id name regions $times" '.groups[]' 'name count' \
		'.tasks[]' 'name count complete min_ns mean_ns max_ns total_ns regions logs' \
		'.regions[]' "name count complete min_ns mean_ns max_ns $times"
}

is_timeline() {
	is_result "$1" . 'events phases processes threads counters samples flow_links slices toplevel_slices
			unfinished_slices async_slices unfinished_async_slices browser_pid gpu_pid import_errors
			import_errors_by_kind start_ns end_ns selected_slices' \
		'.process_list[]' 'pid name labels threads' '.process_list[].threads[]' 'tid name slices self_ns' \
		'.slices_by_total[], .slices_by_self[]' 'name category count total_ns max_ns self_ns' \
		'.async_by_total[]' 'name category count total_ns max_ns'
}

is_memory() {
	is_result "$1" '.global_dumps[]' 'id pids usage start_us end_us has_mmaps usage_by_pid' \
		'.global_dumps[].usage' 'allocator_v8 mmaps_overall_pss mmaps_private_dirty mmaps_native_heap' \
		'.details[]' 'id shared processes' \
		'.details[].processes[]' 'pid name start_ns end_ns level_of_detail totals allocators maps' \
		'.details[].processes[].totals' resident_set_bytes \
		'.details[].processes[].allocators[]' 'name size effective_size children' \
		'.details[].processes[].maps.Total' 'regions size pss private_dirty private_clean shared_dirty shared_clean swapped'
}

test_top() {
	write_big_tar
	example perf xtop -g -- gzip -9 -kf big.tar
	assert_match out gzip
	run 0 perf xtop --call-graph dwarf --format html -o flame.html -- gzip -9 -kf big.tar
	is_html flame.html
	spawn "$WORKLOADS/server" 100
	example perf xtop -p $! -d 0.3 --iterations 5 -E 10 --sort sym --format json
	assert_eq "$(wc -l <out)" 5 "the number of results"
	is_profile out sym
	has_keys out . elapsed_ns
}

test_report() {
	export HOME=$PWD
	write_big_tar
	perf record -g -- gzip -9 -kf big.tar
	example perf xtop report --no-children --sort dso,sym
	assert_match out gzip
	example perf xtop report --time 50%-100% -q -E 10 -g none
	run 0 perf xtop report --format folded -o stacks.folded
	is_folded stacks.folded
	example perf xtop report -i perf.data --format folded
	is_folded out
	example perf xtop report --format json
	is_profile out 'comm dso sym children_period'
	example perf xtop report --format json --sort pid,tid,cpu,cgroup,srcline
	is_profile out 'pid tid cpu cgroup srcline'
	perf record -o - -- gzip -9 -kf big.tar | example perf xtop report -i - --format json
	is_profile out 'comm dso sym'
}

test_exit_statuses() {
	run 0 perf xtop version
	run 1 perf xtop report -i missing
	echo '[{"ph": "X", "name": "a", "ts": 1, "dur": 1}, {]' >broken.json
	run 2 perf xtop timeline -i broken.json
	run 129 perf xtop report --no-such-option
	run 7 perf xtop -- sh -c 'exit 7'
}

test_summary() {
	need_root "to follow the scheduler"
	write_makefile
	example perf xtop summary -- make -j8
	assert_match out sleep
	spawn "$WORKLOADS/waits" 100 truth
	example perf xtop summary -p $! --duration 0.5 --group-by name
	run 0 perf xtop summary -p $! --duration 0.5 --profile block --format pprof -o block.pb.gz
	is_pprof block.pb.gz contentions delay
	example perf xtop summary -p $! --duration 0.5 --format json
	is_thread_summary out '.threads[].wakers[]' 'pid tid name reason count blocked_ns' \
		'.sched_latency.histogram[]' 'from_ns count'
	example perf xtop summary -p $! --duration 0.5 --profile block --format json
	is_result out '.samples[]' 'stack count delay_ns'
}

test_summary_of_a_go_trace() {
	write_go_trace
	example perf xtop summary -i trace.out
	example perf xtop summary -i trace.out --group-by none
	run 0 perf xtop summary -i trace.out --profile block --format pprof -o block.pb.gz
	is_pprof block.pb.gz contentions delay
	run 0 perf xtop summary -i trace.out --format chrome -o states.json
	is_chrome_trace states.json
	example perf xtop summary -i trace.out --format json
	is_go_summary out
}

test_trace() {
	"$TOOLS/gen-ftrace" --events 100 trace.dat >/dev/null
	example perf xtop trace -i trace.dat -C 0-3 --format json
	has_keys out . 'ts cpu pid comm event fields'
	need_root "to trace"
	write_makefile
	example perf xtop trace -e 'sched:sched_process_*' -- make
	assert_match out sched_process_exec
}

test_timeline() {
	echo 'int f(int n) { return n + 1; }' >big.cpp
	clang -c -ftime-trace big.cpp
	example perf xtop timeline -i big.json
	assert_match out ExecuteCompiler
	echo 'setTimeout(() => {}, 1)' >app.js
	node --trace-events-enabled app.js
	example perf xtop timeline -i node_trace.1.log
	write_browser_trace
	example perf xtop timeline -i trace.json.gz -t CrRendererMain --time +1s,+2s
	assert_match out layout
	run 0 perf xtop timeline -i trace.json.gz -p browser --format html -o flames.html
	is_html flames.html
	example perf xtop timeline -i trace.json.gz --format json
	is_timeline out
}

test_memory() {
	write_browser_trace
	example perf xtop memory -i trace.json.gz --dump 0 --depth 3
	example perf xtop memory -i trace.json.gz --diff 0 3
	example perf xtop memory -i trace.json.gz --format json
	is_memory out
	example perf xtop memory -i trace.json.gz --diff 0 3 --format json
	is_result out . 'before after' '.changes[]' 'pid kind name before after growth'
	run 0 perf xtop memory -p $$ --duration 0.2 --format chrome -o memory.json
	is_chrome_trace memory.json
}

test_a_plugin_built_with_the_released_header() {
	cc -shared -fPIC -I "$ROOT/tests/released" -o slowest.so "$ROOT/tests/released/slowest.c"
	example perf xtop plugins --plugin slowest.so --format json
	has_keys out '.plugins[]' 'name version description path source consumer'
	assert_json out '.abi == 1 and any(.plugins[]; .name == "slowest") and any(.plugins[]; .name == "sorted-raw")'
	nm -D --defined-only "$BUILD/plugins/sorted-raw.so" >symbols
	assert_match symbols ' xtop_iterate_raw_events$'
	assert_match symbols ' xtop_forget_raw_events$'
	"$TOOLS/gen-ftrace" --events 10 trace.dat >/dev/null
	XTOP_PLUGIN_PATH=$PWD example perf xtop trace -i trace.dat --consumer slowest --plugin-arg seq
	assert_match out '^task[0-9]+: sample: seq=9 '
	need_root "to trace"
	write_makefile
	example perf xtop trace --plugin slowest.so --plugin-arg runtime -e sched_stat_runtime -- make
	assert_match out ': sched_stat_runtime: .*runtime=[0-9]+'
}

test_routes_of_a_live_target() {
	local view name

	spawn "$WORKLOADS/waits" 100 truth
	serve_live -p $!
	HOME=$PWD example go tool pprof -top "$URL/debug/pprof/block?seconds=1"
	assert_match out 'Type: delay'
	get 200 / -H 'Accept: application/json'
	is_result out . 'source kind ended elapsed_ns samples views warnings'
	for view in '' cpu io block syscall sched threads; do
		get 200 "/$view"
		is_html out
		get 200 "/$view?format=json"
		assert_json out 'type == "object"'
	done
	for view in io block syscall sched; do
		get 200 "/debug/pprof/$view"
		is_pprof out contentions delay
	done
	get 200 '/debug/pprof/profile?seconds=1'
	is_pprof out samples cpu
	get 200 '/cpu?raw=1'
	is_pprof out samples cpu
	shows '/cpu?format=folded&name=burner' burn_cpu
	shows '/cpu?debug=1' burn_cpu
	get 200 '/threads?raw=1'
	is_thread_summary out
	get 200 /metrics
	for name in {samples,{lost,dropped,late}_events}_total queue_depth_bytes open_windows sampling; do
		assert_match out "^xtop_${name}[ {]"
	done
	for name in running runnable lock disk net sleep other unknown; do
		assert_match out "^xtop_thread_seconds_total\{.*process=\"waits\".*state=\"$name\""
	done
	get 400 '/cpu?seconds=301'
	get 403 / -H 'Host: example.org'
	get 404 /debug/pprof/heap
	get 405 / -X POST
	stop_server
}

test_routes_of_recordings() {
	write_go_trace
	serve -i trace.out
	get 200 '/goroutines?format=json'
	is_go_summary out
	stop_server

	write_browser_trace
	(umask 077 && head -c 24 /dev/urandom | base64 >token)
	serve -i trace.json.gz --token-file token
	get 401 /
	get 200 '/timeline?raw=1' -H "Authorization: Bearer $(cat token)"
	is_timeline out
	get 200 '/memory?raw=1' -u "anyone:$(cat token)"
	is_memory out
	get 200 '/slices?format=folded' -u "anyone:$(cat token)"
	is_folded out
	get 200 /debug/pprof/slices -u "anyone:$(cat token)"
	is_pprof out slices wall
	stop_server
}

test_every_option_is_still_listed() {
	local line lines option

	mapfile -t lines <"$ROOT/tests/released/options"
	assert_eq ${#lines[@]} 10 "the number of commands"
	for line in "${lines[@]}"; do
		"$XTOP" "${line%% *}" -h >help 2>&1 || true
		for option in ${line#* }; do
			assert_match help "^ +(-., )?(${option}|${option/--no-/--})\b"
		done
	done
}

run_tests "$@"
