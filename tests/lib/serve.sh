# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the tests and benchmarks of serve share. Source it after shell.sh.

# What the server, and what its clients, are started through.
SERVER_PREFIX=() CLIENT_PREFIX=()

has_url() {
	grep -q ^http server.out || ! kill -0 "$SERVER" 2>/dev/null
}

# serve OPTION...: starts a server on a free port of loopback, and sets SERVER and URL.
serve() {
	serve_as_told "${SERVER_PREFIX[@]}" "$XTOP" serve --listen 127.0.0.1:0 "$@"
}

# serve_as_told COMMAND...: likewise, with the whole command line.
serve_as_told() {
	: >server.out
	spawn "$@" >server.out 2>server.err
	SERVER=$!
	# A server that is killed outright leaves its ftrace instance behind.
	defer wait $SERVER
	defer terminate $SERVER
	# Loading symbols can take long on emulated CPUs.
	for _ in {1..2400}; do
		! has_url || break
		sleep 0.05
	done
	URL=$(head -n 1 server.out)
	[[ $URL =~ ^http://.*:[1-9][0-9]*$ ]] || fail "the first line is '$URL':"$'\n'"$(cat server.err)"
}

# terminate PID: if it is still a job of ours.
terminate() {
	! jobs -pr | grep -qx "$1" || kill -TERM "$1"
}

# serve_live OPTION...: likewise, with any mount of tracefs kept to the server.
serve_live() {
	need_root "to follow the scheduler"
	SERVER_PREFIX=(unshare -m)
	serve "$@"
}

# server_ends STATUS
server_ends() {
	local status=0

	wait "$SERVER" || status=$?
	[ $status = "$1" ] || fail "the server's status is $status, not $1:"$'\n'"$(cat server.err)"
}

stop_server() {
	kill -TERM "$SERVER"
	server_ends 0
}

# fetch PATH [CURL_OPTION...]
fetch() {
	"${CLIENT_PREFIX[@]}" curl -sSg --noproxy '*' --max-time 100 "${@:2}" "$URL$1"
}

# get STATUS PATH [CURL_OPTION...]: leaves the body in ./out, and the headers in ./headers.
get() {
	local status

	status=$(fetch "${@:2}" -o out -D headers -w '%{http_code}')
	[ "$status" = "$1" ] || fail "status $status, not $1, for $2: $(head -c 2000 out)"
}

# hold_connection TEXT: sends that much, and then neither sends nor reads. It sets CLIENT to the descriptor.
hold_connection() {
	exec {CLIENT}<>"/dev/tcp/127.0.0.1/${URL##*:}"
	printf '%b' "$1" >&$CLIENT
}

write_token() {
	(umask 077 && echo s3cret >token)
}

# metric NAME
metric() {
	fetch /metrics | awk -v name="$1" '$1 == name { print $2 }'
}

# metric_is NAME TEST VALUE
metric_is() {
	test "$(metric "$1")" "$2" "$3"
}

# shows PATH REGEX
shows() {
	get 200 "$1"
	grep -aqE -- "$2" out
}

# A Chrome trace of two threads and two dumps, in which one name is markup.
HOSTILE_NAME='</script><img src=x onerror="alert(1)">'
write_chrome_trace() {
	jq -n --arg hostile "$HOSTILE_NAME" '
		def slice($tid; $name; $ts; $dur): {ph: "X", pid: 1, tid: $tid, name: $name, cat: "c", ts: $ts, dur: $dur};
		def thread($tid; $name): {ph: "M", pid: 1, tid: $tid, name: "thread_name", args: {name: $name}};
		def dump($id; $ts; $size): {ph: "v", pid: 1, tid: 1, id: $id, ts: $ts, name: "periodic_interval", args: {dumps: {
			allocators: {malloc: {attrs: {size: {type: "scalar", units: "bytes", value: $size}}}}}}};
		[thread(1; "main"), thread(2; $hostile),
		 slice(1; "frame"; 0; 6000), slice(1; "layout"; 0; 1000), slice(1; "paint"; 1000; 4000),
		 slice(1; "raster"; 1000; 3000), slice(2; $hostile; 0; 2000), slice(2; "raster"; 0; 1000),
		 dump("0x1"; 10; "400"), dump("0x2"; 5000; "800")]' >trace.json
}
