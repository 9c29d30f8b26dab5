# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2016,SC2034
#
# Real servers with planted stalls. Each start_* leaves the options that watch it in TARGET,
# the function to blame in PLANTED, and a growing list of the stalls in ./truth.

# The time of the causes that have such a function on their stack.
IN='def in_function($name): map(select(.stack | any(test("\\b\($name)\\b"))) | .ns) | add // 0;'

# With --slurpfile truth truth: the planted stalls of 60 ms and more that lie well inside the run,
# and the reported ones that cover most of one.
PLANTS='def plants: . as $run | $truth | map(select(.start_ns > $run.start_ns + 2e8 and .end_ns < $run.end_ns and .end_ns - .start_ns >= 6e7));
	def overlap($other): ([.end_ns, $other.end_ns] | min) - ([.start_ns, $other.start_ns] | max);
	def stalls_at($plant): [.stalls[] | select(overlap($plant) > (.end_ns - .start_ns) / 2)];
	def blames($name): .causes | map(select(.state != "runnable")) | in_function($name) > (map(.ns) | add // 0) / 2;'

# serve SIGNAL COMMAND...: as spawn, but ends it with that signal, so that it takes its children along.
serve() {
	spawn "${@:2}"
	defer wait $!
	defer kill "-$1" $!
}

plant() {
	serve TERM python3 "$ROOT/tests/tools/plant-stalls.py" "$@" >truth 2>plant.log
	wait_until test -s truth
}

start_redis() {
	serve TERM redis-server --port 0 --unixsocket redis.sock --save '' --enable-debug-command yes >redis.log
	TARGET=(-p $!) PLANTED=keysCommand
	wait_until test -S redis.sock
	plant redis redis.sock
}

# nginx cannot listen on port 0, so only its way to node is TCP.
start_nginx_and_node() {
	local node

	cat >service.js <<-'EOF'
		function buildReport() {
			let sum = 0;
			for (const start = process.cpuUsage(); process.cpuUsage(start).user < 80000;)
				for (let i = 0; i < 1e6; i++)
					sum = (sum + i) % 1009;
			return sum;
		}
		const server = require('http').createServer((request, reply) =>
			reply.end(request.url == '/report' ? `${buildReport()}` : 'ok'));
		server.listen(0, '127.0.0.1', () => console.log(server.address().port));
	EOF
	serve TERM node --perf-basic-prof --interpreted-frames-native-stack service.js >port
	node=$!
	defer rm -f /tmp/perf-$node.map
	wait_until test -s port
	cat >nginx.conf <<-EOF
		daemon off; pid nginx.pid; worker_processes 2; events {}
		http {
			access_log off;
			client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
			server { listen unix:$PWD/nginx.sock; location / { proxy_pass http://127.0.0.1:$(cat port); } }
		}
	EOF
	serve TERM nginx -p "$PWD" -c nginx.conf -e stderr
	TARGET=(--tree -p "$!,$node") PLANTED=buildReport
	wait_until test -S nginx.sock
	plant http nginx.sock
}

find_postgresql() {
	PG=$(find /usr/lib/postgresql -maxdepth 2 -name bin 2>/dev/null | tail -1)
	[ -x "$PG/postgres" ]
}

start_postgresql() {
	local psql=("$PG/psql" -h "$PWD/pg" -U nobody -d postgres -XqAt)

	chmod 755 .
	install -d -o 65534 pg
	"${AS_NOBODY[@]}" "$PG/initdb" --no-sync -A trust pg/data >/dev/null
	serve QUIT "${AS_NOBODY[@]}" "$PG/postgres" -D pg/data -k "$PWD/pg" -c listen_addresses= -c fsync=off 2>pg.log
	TARGET=(--tree -p $!) PLANTED=numeric_fac
	wait_until "${psql[@]}" -c 'create table account as select 1 as balance' 2>/dev/null
	plant postgres "${psql[@]}"
}
