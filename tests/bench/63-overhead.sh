#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What serve costs its target with the default budget, beside --waits none. OVERHEAD_ROUNDS
# (default: 2) runs of each take turns, and the least counts. OVERHEAD_OF picks loads by a regex.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"
# shellcheck source=tests/lib/serve.sh
. "$ROOT/tests/lib/serve.sh"

ROUNDS=${OVERHEAD_ROUNDS:-2}

# watch COMMAND...: starts it under serve with the options in OPTIONS.
watch() {
	rm -f figures
	serve --keep-serving "${OPTIONS[@]}" -- "$TOOLS/measure" figures "$@"
}

# Sets CPU to the command's own, and leaves the health of the run in ./out.
collect() {
	while [ ! -s figures ]; do
		sleep 0.5
	done
	read -r CPU _ <figures
	get 200 '/?format=json'
	stop_server
}

of_command() {
	watch "$@"
	collect
}

of_redis() {
	watch redis-server --port 0 --unixsocket redis.sock --save '' --logfile redis.log
	wait_until test -S redis.sock
	redis-benchmark -s redis.sock -q -t set,get -n 150000 >/dev/null
	redis-cli -s redis.sock shutdown nosave
	collect
}

of_postgresql() {
	watch "${AS_NOBODY[@]}" "$PG/postgres" -D pg/data -k "$PWD/pg" -c listen_addresses= -c fsync=off
	wait_until "$PG/pg_isready" -q -h "$PWD/pg"
	"$PG/pgbench" -h "$PWD/pg" -U nobody "$@" postgres >/dev/null 2>&1
	kill -INT "$(head -n 1 pg/data/postmaster.pid)"
	collect
}

# bench_load WHAT FUNCTION ARGUMENT...
bench_load() {
	local what=$1 with=() without=() ours theirs round

	shift
	[[ $what =~ ${OVERHEAD_OF-} ]] || return 0
	for ((round = 0; round < ROUNDS; round++)); do
		OPTIONS=(--waits none)
		"$@"
		without+=("$CPU")
		OPTIONS=()
		"$@"
		with+=("$CPU")
	done
	ours=$(least "${with[@]}") theirs=$(least "${without[@]}")
	row "the target's CPU time under serve: $what" \
		"$(calc "$ours") s; coverage $(calc "$(jq .health.coverage out)"), overhead $(calc "$(jq .health.overhead out)")" \
		"--waits none: $(calc "$theirs") s" "$(calc "$ours / $theirs")x" 1.05x "$ours <= 1.05 * $theirs"
}

if [ "$(id -u)" != 0 ]; then
	skip_row "the target's CPU time under serve" "needs root"
	exit
fi
bench_load "a pipe ping-pong" of_command "$WORKLOADS/ping-pong" 400000
bench_load "dd bs=1" of_command dd if=/dev/zero of=/dev/null bs=1 count=5000000 status=none
bench_load "find" of_command find /usr /usr /usr -xdev -size +1000G
# shellcheck disable=SC2016
bench_load "5,000 times /bin/true" of_command bash -c 'for ((i = 0; i < 5000; i++)); do /bin/true; done'
if command -v redis-server >/dev/null; then
	bench_load "redis under redis-benchmark" of_redis
else
	skip_row "the target's CPU time under serve: redis" "needs redis"
fi
PG=$(find /usr/lib/postgresql -maxdepth 2 -name bin 2>/dev/null | tail -1)
if [ ! -x "$PG/pgbench" ]; then
	skip_row "the target's CPU time under serve: PostgreSQL" "needs PostgreSQL"
elif [[ "PostgreSQL under pgbench" =~ ${OVERHEAD_OF-} ]]; then
	chmod 755 .
	install -d -o 65534 pg
	"${AS_NOBODY[@]}" "$PG/initdb" --no-sync -A trust pg/data >/dev/null
	OPTIONS=(--waits none)
	of_postgresql -i
	bench_load "PostgreSQL under pgbench" of_postgresql -S -n -c 4 -t 12000
fi
