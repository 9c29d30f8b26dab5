#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf xtop serve under the real pprof, promtool and Prometheus, and under the requests of Parca and Alloy.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/serve.sh
. "$ROOT/tests/lib/serve.sh"
# shellcheck source=tests/lib/stack-files.sh
. "$ROOT/tests/lib/stack-files.sh"

# Debian's package is unpacked, not installed, since that would start a service on every interface.
need_prometheus() {
	local tree=$ROOT/build/prometheus

	PATH=$PATH:$tree/usr/bin
	if (prometheus --version && promtool --version) >/dev/null 2>&1; then
		return
	fi
	apt-get -qq -o APT::Sandbox::User="$(id -un)" download prometheus || skip "needs prometheus"
	dpkg -x prometheus_*.deb unpacked
	mkdir -p "$ROOT/build"
	mv -T unpacked "$tree"
}

# pprof STATUS ARGUMENT...
pprof() {
	need_command go
	HOME=$PWD run "$1" go tool pprof "${@:2}"
}

test_pprof_fetches_cpu_and_waits_unchanged() {
	spawn "$WORKLOADS/waits" 100 truth
	serve_live -F 500 -p $!
	pprof 0 -top "$URL/debug/pprof/profile?seconds=1"
	assert_match out '^Type: cpu$'
	assert_match out '^Duration: [0-9.]+m?s'
	assert_match out ' burn_cpu$'
	assert_no_match err 'ymboliz'
	pprof 0 -top -seconds 1 -nodefraction=0 "$URL/debug/pprof/block"
	assert_match out '^Type: delay$'
	assert_match out ' wait_for_lock$'
	pprof 0 -top -nodefraction=0 "$URL/io?raw=1"
	assert_match out ' wait_for_request$'
	pprof 1 -top "$URL/debug/pprof/profile?seconds=301"
	assert_match err 'seconds must be a whole number from 1 to 300'
	stop_server
}

test_metrics_pass_promtool_whatever_the_names_and_stay_bounded() {
	need_prometheus
	serve_live --waits threads --keep-serving -- bash -c '
		(printf "a\"b\\\\c\xff\n" >/proc/self/comm)
		until [ -e more ]; do sleep 0.05; done
		for i in {1..230}; do (printf "name$i" >/proc/self/comm); done'
	wait_until shows /metrics 'process="a\\"b\\\\c\\\\xff\\\\x0a"'
	touch more
	wait_until metric_is xtop_sampling = 0
	get 200 /metrics
	promtool check metrics <out
	assert_eq "$(grep -c 'state="running"' out)" 201 "the number of process names"
	assert_match out 'process="\[other\]",state="running"\} [0-9.]*[1-9]'
	for name in samples_total lost_events_total dropped_events_total late_events_total queue_depth_bytes; do
		assert_match out "^xtop_$name [0-9]+$"
	done
	stop_server
}

find_prometheus_port() {
	PORT=$(ss -Htlnp | awk -v pid="pid=$1," 'index($0, pid) { sub(/.*:/, "", $4); print $4 }')
	[ -n "$PORT" ]
}

prometheus_knows() {
	curl -sf --noproxy '*' "http://127.0.0.1:$PORT/api/v1/query" --data-urlencode "query=$1" |
		jq -e '.data.result | length == 1' | grep -q true
}

# from_the_manual REGEX: its example that matches, with this server and token in place of those there.
from_the_manual() {
	awk -v RS='------------\n' -v wanted="$1" 'NR % 2 == 0 && $0 ~ wanted' "$ROOT/Documentation/perf-xtop-serve.txt" |
		sed -E "s|web1:6066|${URL#http://}|; s|/etc/[a-z]+/xtop.token|$PWD/token|" | grep .
}

test_prometheus_scrapes_it_with_the_configuration_of_the_manual() {
	need_prometheus
	write_token
	serve_live --token-file token --waits threads -F 500 -- "$WORKLOADS/waits" 100 truth
	{ echo 'global: {scrape_interval: 1s}' && from_the_manual /etc/prometheus/; } >prometheus.yml
	spawn prometheus --config.file=prometheus.yml --storage.tsdb.path=data --web.listen-address=127.0.0.1:0
	wait_until find_prometheus_port $!
	wait_until prometheus_knows 'up{job="xtop"} == 1'
	wait_until prometheus_knows 'xtop_samples_total > 0'
	wait_until prometheus_knows 'xtop_thread_seconds_total{process="waits",state="sleep"} > 0'
	stop_server
}

total_delay() {
	scraped "$1" | jq '[.samples[].values[1]] | add'
}

scraped() {
	python3 -S "$ROOT/tests/tools/scraped-pprof.py" "$@"
}

# scrape FILE PATH: with the token, and with the checks that Alloy makes of a reply.
scrape() {
	get 200 "$2" -H "Authorization: Bearer $(cat token)" -H 'Accept-Encoding: gzip'
	assert_match headers '^Content-Type: application/octet-stream'
	mv out "$1"
}

# Starts a server with the waits of the systemd unit. Its target's threads take turns at a lock.
serve_as_the_unit() {
	write_token
	serve_live -F 99 --waits "$(grep -oP -- '--waits \K\S+' "$ROOT/scripts/install/perf-xtop.service")" \
		--token-file token -- "$WORKLOADS/waits" 100 truth
	wait_until has_waited_since /dev/null
}

# has_waited_since FILE: scrapes to ./later, where the thread has more waits for its lock than in that.
has_waited_since() {
	scrape later /debug/pprof/block
	if [ -s "$1" ]; then scraped "$1" later; else scraped later; fi |
		jq 'any(.samples[]; .values[0] > 1 and (.stack | index("wait_for_lock")))' | grep -q true
}

test_pprof_subtracts_one_scrape_from_the_next() {
	serve_as_the_unit
	mv later earlier
	wait_until has_waited_since earlier
	stop_server
	pprof 0 "${PPROF_TOP[@]:3}" -unit=ns -base earlier later
	pprof_rows <out >rows
	assert_match rows '^wait_for_lock [0-9]+ [1-9]'
	run 0 "$XTOP" diff earlier later --format json
	diff_rows <out | diff - rows
}

test_alloy_gets_the_waits_between_two_scrapes() {
	local before

	serve_as_the_unit
	from_the_manual /etc/alloy/ >config
	# Of the profiles that it asks for by default, the manual leaves on the two that exist.
	assert_eq "$(grep -oP 'profile\.\K\w+(?= +\{ enabled = false)' config | xargs)" 'memory mutex goroutine'
	scrape cpu '/debug/pprof/profile?seconds=1'
	before=$(date +%s%3N)
	scrape earlier /debug/pprof/block
	wait_until has_waited_since earlier
	stop_server
	scraped earlier later >change
	assert_json change --argjson before "$before" '.duration_ms > 0 and .time_ms - .duration_ms >= $before - 1'
	assert_json change '.types == ["contentions/count", "delay/nanoseconds", "contentions/count"]'
	# It sees only the samples of the later scrape, so their changes must be the whole change.
	assert_json change --argjson grown $(($(total_delay later) - $(total_delay earlier))) \
		'([.samples[].values[1]] | add) == $grown and all(.samples[].values[]; . >= 0)'
}

test_parca_gets_valid_profiles_that_it_can_place_in_time() {
	local path before

	serve_as_the_unit
	from_the_manual /etc/parca/ >config
	assert_eq "$(grep -oP '\w+(?=: \{enabled: false)' config | xargs)" 'memory mutex goroutine'
	# To the CPU profile and those with "delta" it adds seconds. It adds up the profiles that have a duration.
	for path in /debug/pprof/profile "$(grep -oP 'path: \K[^,]+(?=, delta: true)' config)"; do
		before=$(date +%s%3N)
		scrape window "$path?seconds=1"
		scraped window >out
		assert_json out --argjson before "$before" '.duration_ms >= 900 and .time_ms > $before - 500 and (.types | length == 3)'
	done
	before=$(date +%s%3N)
	scrape total /debug/pprof/block
	scraped total >out
	assert_json out --argjson before "$before" '.duration_ms == 0 and .time_ms >= $before and .samples != []'
	stop_server
}

run_tests "$@"
