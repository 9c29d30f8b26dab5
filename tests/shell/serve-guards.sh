#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Whom perf xtop serve answers, and what it refuses.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/serve.sh
. "$ROOT/tests/lib/serve.sh"

serve_trace() {
	write_chrome_trace
	serve -i trace.json "$@"
}

# What follows runs in a network of its own, which has loopback and 192.0.2.1.
isolate() {
	need_root "for a network namespace"
	need_command ip
	spawn unshare -n sh -c 'ip link set lo up && ip address add 192.0.2.1 dev lo && touch isolated && exec sleep 100'
	SERVER_PREFIX=(nsenter -n -t $!) CLIENT_PREFIX=(nsenter -n -t $!)
	wait_until test -e isolated
}

test_the_default_address_is_loopback() {
	isolate
	write_chrome_trace
	spawn "${SERVER_PREFIX[@]}" "$XTOP" serve -i trace.json >server.out
	wait_until test -s server.out
	assert_eq "$(cat server.out)" http://127.0.0.1:6066
	assert_eq "$("${CLIENT_PREFIX[@]}" ss -Htln | awk '{ print $4 }')" 127.0.0.1:6066
	run 1 "${SERVER_PREFIX[@]}" "$XTOP" serve -i trace.json
	assert_match err 'cannot listen on http://127.0.0.1:6066: Address already in use'
}

test_only_names_of_loopback_pass_as_the_host() {
	serve_trace
	for host in localhost LOCALHOST:1 127.0.0.1 127.9.9.9:80 '[::1]:8080'; do
		get 200 / -H "Host: $host"
	done
	for host in other.example 127.0.0.1.other.example localhost.other.example:80 localhost:x '[::1' 192.0.2.1 ''; do
		get 403 /metrics -H "Host:${host:+ $host}"
		assert_match out 'Host header'
	done
	stop_server
}

test_any_other_address_needs_a_token() {
	isolate
	write_chrome_trace
	for address in 192.0.2.1:0 0.0.0.0:0 :0 '[::]:0'; do
		run 1 "${SERVER_PREFIX[@]}" timeout 20 "$XTOP" serve -i trace.json --listen "$address"
		assert_match err 'no loopback address, so it needs a token'
		assert_eq "$(cat out)" ""
	done

	umask 077
	printf '\xef\xbb\xbfs3cret\r\n' >token
	serve -i trace.json --listen 192.0.2.1:0 --token-file token
	for path in / /metrics '/slices?raw=1' /nothing; do
		get 401 "$path"
	done
	assert_match headers '^WWW-Authenticate: Bearer'
	for wrong in '' s3cre s3crets S3CRET; do
		get 401 / -H "Authorization: Bearer $wrong"
		get 401 / -u "s3cret:$wrong"
	done
	get 200 / -H 'Authorization: Bearer s3cret' -H 'Host: profiler.example'
	get 200 / -u anyone:s3cret
	stop_server
}

test_a_token_counts_on_loopback_too_and_must_be_one_word() {
	write_token
	chmod 644 token
	run 1 timeout 20 "$XTOP" serve -i trace.json --listen 127.0.0.1:0 --token-file token
	assert_match err 'token file token can be read by other users'
	assert_match err 'mode 0600'
	chmod 600 token
	serve_trace --token-file token
	get 401 /
	get 200 / -H 'Authorization: bearer s3cret'
	get 200 / -H 'Authorization: Bearer   s3cret'
	stop_server

	umask 077
	umask 077
	printf ' \n' >empty
	printf 'a\nb\n' >lines
	printf 'a\0b' >binary
	head -c 5000 /dev/zero | tr '\0' a >large
	for file in empty lines binary large missing .; do
		run 1 timeout 20 "$XTOP" serve -i trace.json --listen 127.0.0.1:0 --token-file $file
		assert_match err "token file $file"
	done
}

test_a_bad_parameter_gets_400_and_the_reason() {
	serve_trace
	while read -r path reason; do
		get 400 "$path"
		assert_match out "$reason"
		assert_match headers '^Content-Type: text/plain'
	done <<-'END'
		/slices?seconds=0 from 1 to 300
		/slices?seconds=301 from 1 to 300
		/slices?seconds=-1 not '-1'
		/slices?seconds=1.5 whole number
		/slices?seconds=18446744073709551617 from 1 to 300
		/debug/pprof/profile?seconds=%1b[2J not '\\x1b\[2J'
		/slices?seconds=1&seconds=2 given twice
		/slices?seconds=1%00x not '1%00x'
		/slices?raw%00x=1 no parameter 'raw%00x'
		/slices?raw=yes raw must be
		/slices?raw needs a value
		/slices?raw=1&format=json two formats
		/slices?format=svg Choose one of
		/memory?format=pprof Choose one of
		/memory?name=a no parameter 'name'
		/slices?secnods=1 no parameter 'secnods'
	END
	get 200 '/slices?name=&seconds=&raw=0'
	get 404 /slices%00x
	shows '/%73lices?name=m%61in&format=folded' '^frame'
	stop_server
}

test_only_small_gets_and_heads_are_served() {
	serve_trace
	get 200 /slices --head
	assert_match headers '^Cross-Origin-Resource-Policy: same-origin'
	get 405 /slices -d x
	assert_match headers '^Allow: GET, HEAD'
	get 400 /slices -X GET -d x
	get 400 "/metrics?$(printf 'a&%.0s' {1..40})"
	get 414 "/slices?name=$(printf '%040000d' 0)"
	get 431 /slices -H "Cookie: $(printf '%040000d' 0)"
	get 404 /../../trace.json --path-as-is
	get 200 /slices
	stop_server
}

test_markup_in_names_is_never_written_as_it_is() {
	serve_trace
	for path in /slices /timeline; do
		get 200 $path -G --data-urlencode "name=$HOSTILE_NAME"
		assert_match out 'u003c/script>'
		assert_no_match out '<img'
	done
	stop_server
}

test_every_offered_name_narrows_to_its_thread() {
	local name names found=()

	# Cut inside a character, with a tab, and with what only looks like an escape.
	printf '[%b]' "$(printf '{"ph":"M","name":"thread_name","tid":%d,"args":{"name":"%s"}},{"ph":"X","name":"s","tid":%d,"ts":0,"dur":%d},' \
		1 'cut\xe6\x97' 1 1 2 'a\\tb' 2 2 3 'a\\\\x2db' 3 3)" >trace.json
	serve -i trace.json
	get 200 /slices
	mapfile -t names < <(grep '^{"view":' out | jq -r '.names[]')
	assert_eq "${names[*]}" 'cut\xe6\x97 a\x09b a\x2db'
	for name in "${names[@]}"; do
		found+=("$(fetch '/slices?format=folded' -G --data-urlencode "name=$name")")
	done
	assert_eq "${found[*]}" 's 1000 s 2000 s 3000'
	stop_server
}

test_wrong_usage_is_refused() {
	write_chrome_trace
	for options in '--listen localhost' '--listen 127.0.0.1:65536' '--listen ::1:0' '--waits disk' "-p $$" '-e a -e b'; do
		# shellcheck disable=SC2086
		run 129 timeout 20 "$XTOP" serve -i trace.json --listen 127.0.0.1:0 $options
	done
}

test_a_url_that_cannot_be_printed_gets_advice_that_fits() {
	local status=0

	write_chrome_trace
	timeout 20 "$XTOP" serve -i trace.json --listen 127.0.0.1:0 >/dev/full 2>err || status=$?
	assert_eq $status 1
	assert_match err 'cannot write standard output'
	assert_match err '>/dev/null'
	assert_no_match err ' -o '
}

test_other_commands_do_not_load_the_http_library() {
	readelf -d "$XTOP" >out
	assert_match out 'NEEDED.*libc'
	assert_no_match out microhttpd
}

run_tests "$@"
