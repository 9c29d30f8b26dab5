#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The hooks for perf script, in the installed perf.
# builds: release asan

# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/dlfilter.sh
. "$ROOT/tests/lib/dlfilter.sh"

# perf can load a sanitized filter only if the sanitizer's library came first. Its own leaks are not ours.
asan=$(ldd "$PLUGIN" | awk '/libasan/ { print $3 }')
if [ -n "$asan" ]; then
	wrappers=$(mktemp -d "${TMPDIR:-/tmp}/xtop-perf.XXXXXX")
	trap 'rm -rf "$wrappers"' EXIT
	chmod 755 "$wrappers"
	install /dev/stdin "$wrappers/perf" <<-END
		#!/bin/sh
		[ "\$1" != script ] || export LD_PRELOAD=$asan ASAN_OPTIONS=\$ASAN_OPTIONS:detect_leaks=0
		exec $(command -v perf) "\$@"
	END
	PATH=$wrappers:$PATH
fi

test_exports_only_its_hooks_and_borrows_no_parser_from_perf() {
	assert_eq "$(nm -D --defined-only "$PLUGIN" | awk '!/__odr_asan/ { print $3 }' | xargs)" \
		'filter_description filter_event filter_event_early perf_dlfilter_fns start stop'
	nm -D --undefined-only "$PLUGIN" >wanted
	assert_no_match wanted ' (tep|trace_seq)_'
}

test_is_not_taken_for_a_plugin_of_xtop() {
	XTOP_PLUGIN_PATH=$BUILD/plugins run 0 "$XTOP" plugins
	assert_match out sorted-raw
	assert_no_match out dlfilter-xtop
	assert_no_match err dlfilter-xtop
	run 1 "$XTOP" plugins --plugin "$PLUGIN"
	assert_match err 'perf script --dlfilter'
}

test_a_result_is_private_and_replaces_no_recording() {
	perf record -q -N -e cpu-clock:u -o perf.data "$WORKLOADS/stacks" 1 1 >/dev/null ||
		skip "perf record may not sample here"
	cp perf.data other.data
	hook 1 'profile=cpu output=perf.data'
	assert_match err 'it is the input'
	hook 1 'profile=cpu output=other.data'
	assert_match err 'it is a recording'
	cmp perf.data other.data
	hook 0 'profile=cpu output=result'
	assert_eq "$(stat -c %a result)" 600
}

test_the_result_is_alone_on_standard_output() {
	perf record -q -N -e cpu-clock:u -o perf.data "$WORKLOADS/stacks" 1 1 >/dev/null ||
		skip "perf record may not sample here"
	hook 0 'profile=cpu format=json' --show-task-events
	assert_json out '.events[0].samples > 0'
	assert_match err PERF_RECORD_COMM
}

test_the_options_of_perf_for_stacks_are_obeyed_or_refused() {
	perf record -q -N -g -e cpu-clock:u -o perf.data "$WORKLOADS/stacks" 1 1 >/dev/null ||
		skip "perf record may not sample here"
	hook 0 'profile=cpu format=folded' --max-stack 3
	assert_eq "$(awk -F';' 'NF > most { most = NF } END { print most }' out)" 3
	hook 0 'profile=cpu format=folded' -G
	assert_no_match out ';'
	hook 1 profile=block --max-stack=3
	assert_match err 'profile=cpu alone'
	hook 1 profile=cpu --stitch-lbr
	assert_match err 'cannot follow'
	hook 129 'profile=cpu event=a event=b'
}

run_tests "$@"
