#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: release asan
# perf xtop serve on recordings: each route says what the matching command says.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/serve.sh
. "$ROOT/tests/lib/serve.sh"
# shellcheck source=tests/lib/go-trace.sh
. "$ROOT/tests/lib/go-trace.sh"

# same_as PATH ARGUMENT...: the reply is the output of xtop with those arguments.
same_as() {
	get 200 "$1"
	"$XTOP" "${@:2}" >expected 2>/dev/null
	[ -s expected ] || fail "no output from: ${*:2}"
	cmp out expected
}

# has_views VIEW...
has_views() {
	get 200 '/?format=json'
	assert_eq "$(jq -r '.views | join(" ")' out)" "$*" "the list of views"
	get 200 /
	mv out front
	for view in "$@"; do
		assert_match front "href=\"/$view\".*href=\"/$view\\?raw=1\""
		get 200 "/$view"
		assert_match headers '^Content-Type: text/html'
	done
}

test_perf_data_from_a_pipe_gives_its_samples_and_says_why_no_waits() {
	"$TOOLS/gen-perf-data" --depth 5 --stacks 20 >perf.data
	serve -i - < <(cat perf.data)
	has_views cpu
	assert_match front 'Not available: standard input has no scheduler events'
	same_as '/cpu?format=folded' report -i perf.data --format folded
	same_as '/cpu?format=folded&name=app&seconds=300' report -i perf.data --format folded
	get 200 '/cpu?format=json&name=nobody'
	assert_json out '.samples == []'
	get 404 /block
	assert_match out '^Record them with: sudo perf xtop record'
	get 404 /goroutines
	assert_eq "$(metric xtop_samples_total)" 100
	stop_server
}

test_raw_is_gzipped_pprof_under_both_routes() {
	"$TOOLS/gen-perf-data" --depth 5 >perf.data
	serve -i perf.data
	get 200 '/cpu?raw=1'
	assert_match headers '^Content-Type: application/octet-stream'
	assert_match headers '^Content-Disposition: attachment'
	gzip -t <out
	mv out raw
	get 200 '/debug/pprof/profile?gc=1'
	cmp out raw
	get 200 '/debug/pprof/profile?debug=1'
	assert_match out '^# Profile .* 100 samples'
	get 404 /debug/pprof/heap
	assert_match headers '^X-Go-Pprof: 1'
	stop_server
}

test_a_damaged_file_is_served_as_such_and_ends_with_2() {
	"$TOOLS/gen-perf-data" --samples 1000 --pipe >whole.data
	head -c 20001 whole.data >perf.data
	serve -i perf.data
	get 200 / -H 'Accept: application/json'
	assert_json out '.health.truncated and .samples > 0 and (.warnings | length) > 0'
	shows /cpu 'damaged input'
	kill -INT "$SERVER"
	server_ends 2
}

test_scheduler_recordings_give_threads_and_waits() {
	local data=$XTOP_SAMPLES/perf-data/guest/sched-syscalls-g.data dat=$XTOP_SAMPLES/trace-dat/guest-v7.dat

	need_samples
	gzip -1 <"$data" >perf.data.gz
	serve -i - <perf.data.gz
	has_views cpu wall io block syscall sched threads why locks
	same_as '/threads?format=json' summary -i "$data" --format json
	# A poll() outlasts the recording. With no wake-up, nothing says that it waits for I/O.
	assert_json out '.threads[] | select(.tid == 203) | .detail_ns.poll == 707148347 and .block_ns.net == 0'
	same_as '/io?format=json' summary -i "$data" --profile io --format json
	assert_json out '.samples == []'
	for kind in syscall sched; do
		same_as "/$kind?format=folded" summary -i "$data" --profile $kind --format folded
	done
	stop_server

	serve -i "$dat"
	same_as '/threads?raw=1' summary -i "$dat" --format json
	get 404 /cpu
	assert_match out '^a trace.dat has no such view'
	stop_server
}

test_a_go_trace_gives_goroutines_and_waits_by_group() {
	go_first_generation | "$TOOLS/gen-go-trace" 26 >trace
	serve -i trace
	has_views io block syscall sched goroutines why
	same_as '/goroutines?format=json' summary -i trace --format json
	for kind in io block syscall sched; do
		same_as "/$kind?format=json" summary -i trace --profile $kind --format json
	done
	get 200 '/goroutines?raw=1&name=main.worker'
	assert_json out '[.goroutines[].id] == [2]'
	get 200 '/io?format=json&name=main.worker'
	assert_json out '[.samples[].delay_ns] == [300]'
	get 200 '/io?format=json&name=main.main'
	assert_json out '.samples == []'
	stop_server
}

test_a_chrome_trace_gives_slices_and_dumps() {
	write_chrome_trace
	serve -i trace.json
	has_views slices timeline memory
	same_as '/slices?format=folded' timeline -i trace.json --format folded
	same_as '/timeline?format=json' timeline -i trace.json --format json
	same_as '/memory?format=json' memory -i trace.json --format json
	get 200 '/slices?format=folded&name=main'
	assert_eq "$(cat out)" $'frame 1000000\nframe;layout 1000000\nframe;paint 1000000\nframe;paint;raster 3000000'
	stop_server
}

test_a_file_of_no_known_kind_is_refused_before_any_url() {
	echo "no recording" >junk
	run 1 "$XTOP" serve --listen 127.0.0.1:0 -i junk
	assert_match err junk
	assert_eq "$(cat out)" ""
}

run_tests "$@"
