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
	# Some of the stacks that Go takes at a preemption end in the caller, so the function's share varies.
	for trace in preemptions samples; do
		run 0 "$XTOP" why -i $trace --format json
		assert_json out "$IN"'.stalls | map(select(.name == "main.clientWithALongName"))[0].causes |
			ms("main.compactor") > 80 and ms("main.rebuildIndex") > 0 and ms("main.waitForReplica") >= 40 and
			(.[0] | .name == "main.compactor" and .via == ["main.clientWithALongName", "main.frontend"])'
	done
}

run_tests "$@"
