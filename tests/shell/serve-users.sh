#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Which users of the machine perf xtop serve answers.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/serve.sh
. "$ROOT/tests/lib/serve.sh"

# client_is UID
client_is() {
	need_root "to be several users"
	CLIENT_PREFIX=(setpriv --reuid "$1" --regid "$1" --clear-groups)
}

# answers UID STATUS [PATH [CURL_OPTION...]]: leaves the body in ./out.
answers() {
	client_is "$1"
	fetch "${3:-/metrics}" "${@:4}" -w '%{stderr}%{http_code}' >out 2>status || true
	assert_eq "$(cat status)" "$2" "the status of ${3:-/metrics} for user $1"
}

# serve_through COMMAND...
serve_through() {
	need_root "to be several users"
	cp "$XTOP" .
	write_chrome_trace
	SERVER_PREFIX=("$@")
	XTOP=./perf-xtop serve -i trace.json
}

test_another_user_gets_nothing_of_a_live_run() {
	spawn sleep 100
	serve_live --waits none -p $!
	for path in / /cpu '/cpu?raw=1' /metrics '/debug/pprof/profile?seconds=1' /nothing; do
		answers 65534 403 "$path"
		assert_match out --token-file
		assert_eq "$(wc -l <out)" 2
	done
	answers 0 200 /cpu
	stop_server
}

test_the_owner_is_found_over_each_kind_of_loopback() {
	local address

	write_chrome_trace
	for address in '127.0.0.1 [::ffff:127.0.0.1]' '127.9.9.9 127.9.9.9' '[::1] [::1]'; do
		serve -i trace.json --listen "${address% *}:0"
		URL=http://${address#* }:${URL##*:}
		answers 0 200 / -H 'Host: localhost'
		answers 65534 403 / -H 'Host: localhost'
		stop_server
	done
	serve -i trace.json
	answers 0 200 / --interface lo
	stop_server
}

test_the_user_who_ran_sudo_is_answered() {
	serve_through env SUDO_UID=4001 SUDO_GID=4001
	answers 4001 200
	answers 0 200
	answers 4002 403
	stop_server
}

test_a_plain_user_serves_itself_and_root() {
	serve_through env SUDO_UID=4001 SUDO_GID=4001 "${AS_NOBODY[@]}"
	answers 65534 200
	answers 0 200
	answers 4001 403
	stop_server
}

test_unmapped_users_do_not_pass_as_the_one_that_they_appear_as() {
	serve_through unshare --map-root-user env SUDO_UID=65534 SUDO_GID=65534
	answers 0 200
	answers 4001 403
	stop_server
	run 1 timeout 20 unshare --map-user 65534 --map-group 65534 ./perf-xtop serve -i trace.json --listen 127.0.0.1:0
	assert_match err 'user namespace'
	assert_match err 'token with --token-file'
}

test_a_token_lets_another_user_in() {
	write_chrome_trace
	write_token
	serve -i trace.json --token-file token
	answers 65534 401
	answers 65534 200 /metrics -u any:s3cret
	stop_server
}

test_strangers_cannot_crowd_out_the_owner() {
	local line

	write_chrome_trace
	serve -i trace.json
	hold_connection 'HEAD /metrics HTTP/1.1\r\nHost: localhost\r\n\r\nHEAD /met'
	client_is 65534
	# shellcheck disable=SC2016
	spawn "${CLIENT_PREFIX[@]}" bash -c 'for _ in {1..600}; do exec {fd}<>"/dev/tcp/127.0.0.1/$0"; done
		echo held; exec sleep 100' "${URL##*:}" >strangers
	wait_until test -s strangers
	answers 0 200
	printf 'rics HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n' >&"$CLIENT"
	line=$(grep -c '^HTTP/1.1 200' <&"$CLIENT")
	assert_eq "$line" 2 "the number of replies on the owner's older connection"
	stop_server
}

run_tests "$@"
