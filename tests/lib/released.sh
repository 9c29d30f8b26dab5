# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the tests of the released manual share. Source it after shell.sh or guest.sh.
#
# They hold this build to the manual of commit 1373ee5, and to nothing that it does not
# show. So they do not follow today's manual: change a line only for a break that has its
# upgrade step in Documentation/changelog.md. tests/released/ has that commit's plugin
# header, its example plugin, and the options of each command.

# example COMMAND...: it succeeds and prints a result.
example() {
	run 0 "$@"
	[ -s out ] || fail "no result from: $*"
}

# has_keys FILE [PATH 'KEY...']...: there is an object at each jq path, and every one has those keys.
has_keys() {
	local file=$1 condition=true

	shift
	while [ $# -gt 0 ]; do
		condition+=" and all(.[] | $1; (\"$2\" | [scan(\"\\\\S+\")]) - keys | . == [] or error(\"no key \\(.)\"))"
		shift 2
	done
	assert_json "$file" -s "$condition"
}

# is_result FILE [PATH 'KEY...']...
is_result() {
	has_keys "$@" .health 'lost dropped late truncated'
}

is_folded() {
	assert_match "$1" '^.+ [0-9]+$'
	assert_no_match "$1" '^([^ ]*|.* [^ ]*[^0-9 ][^ ]*)$'
}

is_html() {
	assert_match "$1" '<(html|HTML|!DOCTYPE|!doctype)'
}

# is_pprof FILE SAMPLE_TYPE...
is_pprof() {
	local type

	zcat <"$1" >unpacked
	for type in "${@:2}"; do
		assert_match unpacked "$type"
	done
}

is_chrome_trace() {
	assert_json "$1" '(.traceEvents? // .) | any(has("ph") and has("ts"))'
}

is_thread_summary() {
	is_result "$1" . 'threads sched_latency duration_ns' \
		'.threads[]' 'pid tid name total_ns exec_ns sched_wait_ns block_ns unknown_ns syscall_ns count exited
			switches max_latency_ns wakers' \
		'.threads[].block_ns' 'lock disk net sleep other' \
		.sched_latency 'count p50_ns p99_ns max_ns histogram' "${@:2}"
}

write_makefile() {
	printf 'all:\n\tsleep 0.1\n\techo made >made\n' >Makefile
}

# Has perf script find the build's hooks, as it does installed ones.
install_hooks() {
	export PERF_EXEC_PATH=$PWD/exec
	mkdir -p exec/dlfilters exec/scripts/xtop
	cp "$BUILD/plugins/dlfilter-xtop.so" exec/dlfilters
	cp -r "$ROOT/scripts/perf-script" exec/scripts/xtop/bin
}
