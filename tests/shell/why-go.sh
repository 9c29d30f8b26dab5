#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# why and /why on Go traces.
# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/serve.sh
. "$ROOT/tests/lib/serve.sh"
# shellcheck source=tests/lib/go-trace.sh
. "$ROOT/tests/lib/go-trace.sh"

HANDLER='example.com/shop/api.(*Server).handle'
HANDLER_ID=5000000000
MARKUP='main.<script>alert(1)</script>'

# stall_script START_FUNCTION: in microseconds, on one proc. That goroutine takes 10 us for
# each of ten jobs, and sleeps between them. Then it waits for a mutex from 21,010 to 141,000.
# The holder runs until it is preempted at 91,010, runs 10 ms more, and sleeps for 40 ms.
stall_script() {
	awk -v id=$HANDLER_ID -v start="$1" -v markup="$MARKUP" '
		function emit(time, text) { print time, text }
		function wake(time, who) { emit(time, "unblock " who " " ++seq[who] " 0") }
		function run(time, who) { emit(time, "start " who " " ++seq[who]) }
		BEGIN {
			print "generation 1000 1000000\nstring 1 sleep\nstring 2 sync\nstring 3 preempted"
			print "stack 1 " start ":1\nstack 2 main.compactor:1\nstack 3 time.Sleep:1 " start ":2"
			print "stack 4 sync.(*Mutex).Lock:1 " start ":3\nstack 5 main.rebuild:7 main.compactor:2"
			print "stack 6 time.Sleep:1 " markup ":9 main.compactor:3\nstack 7 main.hash:4 main.compactor:2"
			print "thread 1\n1001 proc-status 0 1\n1002 create " id " 1 0\n1003 create 2 2 0"
			run(1004, 2); emit(1005, "block 1 6"); run(1006, id); emit(1007, "block 1 3")
			for (t = 2000; t <= 20000; t += 2000) {
				wake(t, id); run(t + 1, id); emit(t + 10, "block 1 3")
			}
			wake(21000, id); wake(21001, 2); run(21002, id); emit(21010, "block 2 4")
			run(21010, 2); emit(91010, "stop 3 5"); run(91010, 2); emit(101010, "block 1 6")
			wake(140990, 2); run(140990, 2); wake(141000, id); emit(141000, "destroy")
			run(141000, id); emit(141010, "block 1 3")
		}'
}

IN='def ms($name): map(select(.stack | index($name)) | .ns) | add // 0 | . / 1e6 | round;'

test_a_stall_is_followed_to_the_holder_of_a_mutex() {
	stall_script "$HANDLER" | "$TOOLS/gen-go-trace" 26 >trace
	run 0 "$XTOP" why -i trace --format json
	assert_json out --arg name "$HANDLER" --arg markup "$MARKUP" --argjson id $HANDLER_ID "$IN"'
		.stalls | length == 1 and (.[0] | .name == $name and .tid == $id and
			.end_ns - .start_ns == (.causes | map(.ns) | add) and
			(.causes | ms("main.rebuild") == 70 and ms("[no samples]") == 10 and ms($markup) == 40) and
			(.causes[0] | .name == "main.compactor" and .tid == 2 and .via == [$name]))'
	run 0 "$XTOP" why -i trace
	assert_match out "handle \\(goroutine $HANDLER_ID\\) waited for a lock \\(mutex\\)"
	run 0 "$XTOP" why -i trace --thread "$HANDLER" --format folded
	assert_match out '^\[example.com/shop/api.\(\*Server\).handle\];\[main.compactor\];main.compactor;main.rebuild '
	mv out by-name
	run 0 "$XTOP" why -i - --thread $HANDLER_ID --format folded <trace
	cmp out by-name
	run 1 "$XTOP" why -i trace --thread "${HANDLER:0:20}"
	assert_match err 'no goroutine has the name.*'
	assert_match err 'Choose one of: example.com/shop/api.\(\*Server\).handle, main.compactor'
	run 0 "$XTOP" why -i trace --thread 2 --time 0.03,0.05 --format json
	assert_json out '.total_ns == 20e6'
}

test_goroutines_are_tracks_with_flows() {
	stall_script "$HANDLER" | "$TOOLS/gen-go-trace" 26 >trace
	run 0 "$XTOP" why -i trace --format chrome -o trace.json
	assert_json trace.json --arg name "$HANDLER (goroutine $HANDLER_ID)" '(.traceEvents? // .) |
		map(select(.name == "thread_name") | .args.name) | sort == [$name, "main.compactor (goroutine 2)"]'
	run 0 "$XTOP" timeline -i trace.json --format json
	assert_json out '.flow_links == 1 and .threads == 2'
}

test_cpu_samples_say_how_running_time_is_shared() {
	{ stall_script "$HANDLER" && printf 'sample %s\n' '1000 0 0' '30000 2 5' '40000 2 7' '50000 2 7' '60000 2 7'; } |
		"$TOOLS/gen-go-trace" 26 >trace
	run 0 "$XTOP" why -i trace --format json
	assert_json out "$IN"'.stalls[0].causes | ms("main.rebuild") == 20 and ms("main.hash") == 60'
}

test_the_goroutines_of_the_runtime_have_no_stalls() {
	stall_script runtime.bgsweep | "$TOOLS/gen-go-trace" 26 >trace
	run 0 "$XTOP" why -i trace --format json
	assert_json out '.stalls == []'
}

test_the_route_says_what_the_command_says() {
	stall_script "$HANDLER" | "$TOOLS/gen-go-trace" 26 >trace
	serve -i trace
	for format in json folded; do
		get 200 "/why?format=$format&tid=$HANDLER_ID"
		"$XTOP" why -i trace --thread $HANDLER_ID --format $format | cmp - out
	done
	get 200 '/why?format=json&name=main.compactor&from=30000000&to=50000000'
	assert_json out '.total_ns == 20e6 and .start_ns == 30e6 and .warnings == []'
	get 200 '/why?format=json&slower_than=200ms'
	assert_json out '.stalls == []'
	get 200 /why
	assert_match out '<pre.*>'
	assert_match out 'main.compactor \(goroutine 2\) ran in main.rebuild'
	assert_no_match out '<script>alert'
	get 404 '/why?name=nobody'
	get 400 '/why?name=main.compactor&tid=2'
	get 400 '/why?slower_than=soon'
	get 400 '/why?from=999000000000'
	get 400 '/io?slower_than=1ms'
	stop_server
}

test_of_a_long_trace_the_route_has_the_start_and_the_command_all() {
	go_long 8 | "$TOOLS/gen-go-trace" 26 >trace
	serve -i trace --stack-memory 1M
	get 200 '/why?format=json&tid=1'
	assert_json out '.end_ns < 1.4e6 and (.warnings[0] | test("less time"))'
	get 400 '/why?from=1500000'
	stop_server
	run 0 "$XTOP" why -i trace --thread 1 --format json
	assert_json out '.total_ns > 1.6e6 and .total_ns == .end_ns - .start_ns'
}

# alone: it asserts the length of a stall
test_a_real_program() {
	local tree

	tree=$("$ROOT/scripts/guest-fetch.sh" go) || skip "needs Go 1.22 or later, and cannot fetch it from Debian's backports"
	HOME=$PWD CGO_ENABLED=0 env -u GOROOT "$tree"/usr/lib/go-*/bin/go build -o service "$ROOT/tests/workloads/go-stall/main.go"
	./service >preemptions
	./service with-samples >samples
	for trace in preemptions samples; do
		run 0 "$XTOP" why -i $trace --format json
		assert_json out "$IN"'.stalls | map(select(.name == "main.clientWithALongName"))[0].causes |
			ms("main.rebuildIndex") > 40 and ms("main.waitForReplica") >= 40 and
			(.[0] | .name == "main.compactor" and .via == ["main.clientWithALongName", "main.frontend"])'
	done
}

run_tests "$@"
