#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: release
#
# The examples of the released manual that watch the whole system, pick processes by name
# or use a fixed port: see lib/released.sh. Only durations and rates are cut down.

# shellcheck source=tests/lib/guest.sh
. "$(dirname "$0")/../lib/guest.sh"
# shellcheck source=tests/lib/released.sh
. "$ROOT/tests/lib/released.sh"
# shellcheck source=tests/lib/serve.sh
. "$ROOT/tests/lib/serve.sh"

guest_needs --cpus 2 --module tcp_diag --program perf --program curl --program env --program adb --file "$ROOT/scripts/perf-script"
in_guest || guest_needs --file "$(gcc -print-file-name=libmicrohttpd.so.12 | xargs realpath -s)"

# start NAME [PREFIX...]: a program of that name that mostly sleeps, and ends on INT and TERM.
start() {
	printf '#!/bin/bash\ntrap exit INT TERM\necho ready\nwhile sleep 0.2; do :; done\n' >"$1"
	chmod +x "$1"
	spawn "${@:2}" env --default-signal=INT "./$1" >"$1.out"
	wait_until test -s "$1.out"
}

test_pids_and_targets_by_name() {
	start redis-server
	run 0 perf xtop -p "$(perf xtop pids --one redis-server)" --duration 0.5 -F 250 --format pprof -o cpu.pb.gz
	is_pprof cpu.pb.gz samples cpu
	start postgres
	example perf xtop memory --name postgres -d 0.2 --diff 0 1
	echo www-data:x:33:33::/: >>/etc/passwd
	start nginx setpriv --reuid 33
	example perf xtop pids --format json --user www-data nginx php-fpm8.2
	assert_json out ".nginx | any(. == $!)"
	has_keys out . 'nginx php-fpm8.2'
}

test_stop() {
	start load-generator.py
	spawn perf record -N -F 99 -p $!
	wait_until test -s perf.data
	example perf xtop pids perf
	assert_eq "$(cat out)" $!
	example perf xtop stop --dry-run perf
	example perf xtop stop --dry-run --format json perf
	has_keys out '.processes[]' 'pid name outcome file file_state whole'
	run 0 perf xtop stop --quiet --timeout 60 perf
	run 1 perf xtop pids perf
	example perf xtop stop --signal TERM --kill-after 5 --user root load-generator.py
	assert_match out 'load-generator.py: stopped'
}

is_emulator_online() {
	adb devices | grep -q '^emulator-5554.device'
}

test_android() {
	export ADB_MDNS=0
	spawn env ADBD_PORT=5555 /usr/sbin/adbd
	wait_until grep -q ':15B3 0*:0000 0A' /proc/net/tcp /proc/net/tcp6
	defer adb kill-server
	wait_until is_emulator_online
	start simpleperf
	example perf xtop pids --adb -l --substring simpleperf
	assert_match out "^$! simpleperf"
	example perf xtop stop --adb=emulator-5554 simpleperf
	assert_match out 'simpleperf: stopped'
}

test_trace() {
	run 0 perf xtop trace -e sched_switch --filter 'prev_state == 2' --duration 0.3
	run 0 perf xtop trace -e sched --duration 0.3 --format chrome -o sched.json
	is_chrome_trace sched.json
}

test_perf_script() {
	install_hooks
	run 0 perf script record xtop -a -F 99 -N -- sleep 0.2
	example perf script report xtop
	assert_match out sleep
	run 0 perf script report xtop profile=block format=html output=locks.html
	is_html locks.html
	example perf script --dlfilter dlfilter-xtop.so --dlarg summary --dlarg format=json --comms sleep
	is_thread_summary out
	run 0 perf script --dlfilter dlfilter-xtop.so --dlarg profile=cpu --dlarg format=folded --time 50%-100%
	example perf script --dlfilter dlfilter-xtop.so --dlarg min-wait=5ms -F comm,time,event,trace
	run 0 perf xtop summary -i perf.data --format chrome -o states.json
	is_chrome_trace states.json
}

test_serve_on_the_default_port_and_as_the_systemd_unit() {
	local bearer

	start target
	serve_as_told perf-xtop serve -p $! -F 99
	assert_eq "$URL" http://127.0.0.1:6066
	get 200 '/debug/pprof/block?seconds=1'
	is_pprof out contentions delay
	stop_server

	(umask 077 && head -c 24 /dev/urandom | base64 >/etc/perf-xtop.token)
	bearer="Authorization: Bearer $(cat /etc/perf-xtop.token)"
	serve_as_told setpriv --no-new-privs perf-xtop serve -a -F 99 --waits io,block,sched \
		--listen :6066 --token-file /etc/perf-xtop.token
	URL=http://127.0.0.1:6066
	get 401 /metrics
	get 200 /metrics -H "$bearer" -H 'Host: web1:6066'
	assert_match out '^xtop_samples_total'
	get 200 '/debug/pprof/profile?seconds=1' -H "$bearer" -H 'Host: web1:6066'
	is_pprof out samples cpu
	stop_server
}

run_tests "$@"
