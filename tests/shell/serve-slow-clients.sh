#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf xtop serve with clients that are slow to ask, or to read.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/serve.sh
. "$ROOT/tests/lib/serve.sh"

LARGE='/slices?format=folded'
ASK_LARGE="GET $LARGE HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"

# Nested slices with long names, of which $LARGE is 31 MiB.
serve_large() {
	jq -n '[range(400) | {ph: "X", pid: 1, tid: 1, name: ("x" * 400 + tostring), ts: ., dur: (1000 - 2 * .)}]' >trace.json
	serve -i trace.json
}

server_faults() {
	awk '{ print $10 }' "/proc/$SERVER/stat"
}

test_a_request_that_trickles_in_is_cut_off() {
	local start=$SECONDS status=142

	write_chrome_trace
	serve -i trace.json
	hold_connection 'GET /metrics HTTP/1.1\r\nHost: localhost\r\nX-Slow: '
	while ((status > 128 && SECONDS - start < 25)); do
		(printf x >&"$CLIENT") || true
		read -r -t 1 _ <&"$CLIENT" && status=0 || status=$?
	done
	assert_eq $status 1 "the status of a read from the connection"
	((SECONDS - start >= 9)) || fail "it was cut off early"
	stop_server
}

test_metrics_stay_reachable_behind_unfinished_requests() {
	local first status=0

	write_chrome_trace
	serve -i trace.json
	for _ in {1..128}; do
		hold_connection 'GET /met'
		first=${first:-$CLIENT}
	done
	get 200 /metrics
	read -r -t 5 _ <&"$first" || status=$?
	assert_eq $status 1 "the status of a read from the oldest connection"
	stop_server
}

test_behind_unread_replies_views_are_refused_without_being_made() {
	local clients=() client status faults one size extra

	serve_large
	faults=$(server_faults)
	get 200 "$LARGE"
	one=$(($(server_faults) - faults)) size=$(wc -c <out)
	for _ in {1..30}; do
		hold_connection "$ASK_LARGE"
		clients+=("$CLIENT")
	done
	for client in "${clients[@]}"; do
		read -r _ status _ <&"$client"
		echo "$status"
	done >statuses
	# Up to four are under way when the limit is passed.
	extra=$(($(grep -c 200 statuses) - (256 << 20) / size))
	((extra >= 1 && extra <= 4)) || fail "$extra replies were made past the limit"
	assert_eq "$(grep -cE '200|503' statuses)" 30

	faults=$(server_faults)
	fetch "$LARGE" "$URL$LARGE" "$URL$LARGE" "$URL$LARGE" >out
	assert_eq "$(grep -c 'yet to take 256' out)" 4
	(($(server_faults) - faults < one)) || fail "four refusals took more memory than one reply"
	get 200 /metrics
	get 200 /

	for client in "${clients[@]}"; do
		exec {client}>&-
	done
	wait_until fetch "$LARGE" -f -o out
	stop_server
}

test_a_client_that_stalls_does_not_keep_it_from_ending() {
	local start

	serve_large
	hold_connection "$ASK_LARGE"
	read -r _ <&"$CLIENT"
	start=$SECONDS
	stop_server
	((SECONDS - start < 20)) || fail "it waited for the client"
}

test_at_the_end_of_a_run_a_slow_reader_gets_all_of_its_reply() {
	local workload line length=0

	spawn "$WORKLOADS/random-stacks" 100
	workload=$!
	serve_live --waits none -F 20000 -p $workload
	until ((length > 16 << 20)); do
		sleep 0.5
		length=$(fetch '/cpu?format=folded' | wc -c)
	done
	hold_connection 'GET /cpu?format=folded HTTP/1.1\r\nHost: localhost\r\n\r\n'
	while read -r line <&"$CLIENT" && [ "$line" != $'\r' ]; do
		[[ $line != Content-Length:* ]] || length=${line//[^0-9]/}
	done
	kill $workload
	for _ in {1..8}; do
		head -c 1M <&"$CLIENT"
		sleep 0.5
	done >body
	cat <&"$CLIENT" >>body
	assert_eq "$(wc -c <body)" "$length"
	server_ends 0
}

run_tests "$@"
