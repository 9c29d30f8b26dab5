#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf xtop serve under the real pprof, promtool and Prometheus.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/serve.sh
. "$ROOT/tests/lib/serve.sh"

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
	# shellcheck disable=SC2016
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

test_prometheus_scrapes_it_with_a_token() {
	need_prometheus
	write_token
	serve_live --token-file token --waits threads -F 500 -- "$WORKLOADS/waits" 100 truth
	cat >prometheus.yml <<-END
		scrape_configs:
		  - job_name: xtop
		    scrape_interval: 1s
		    authorization: {credentials_file: token}
		    static_configs: [{targets: ["${URL#http://}"]}]
	END
	spawn prometheus --config.file=prometheus.yml --storage.tsdb.path=data --web.listen-address=127.0.0.1:0
	wait_until find_prometheus_port $!
	wait_until prometheus_knows 'up{job="xtop"} == 1'
	wait_until prometheus_knows 'xtop_samples_total > 0'
	wait_until prometheus_knows 'xtop_thread_seconds_total{process="waits",state="sleep"} > 0'
	stop_server
}

run_tests "$@"
