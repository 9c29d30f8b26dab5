#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: release
#
# The guide's commands lead to the planted cause. Its section on the kernel is in system/guest-demo.sh.

# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/own-mounts.sh
. "$ROOT/tests/lib/own-mounts.sh"
# shellcheck source=tests/lib/guide.sh
. "$ROOT/tests/lib/guide.sh"

# It stalls after one second, and then every two.
start_service() {
	need_root "to trace waits"
	spawn "$WORKLOADS/chains" 600 /dev/null
	export pid=$!
	wait_until eval "grep -qx client /proc/$pid/task/*/comm"
}

test_each_section_has_a_test() {
	assert_eq "$(grep -c '^## ' "$GUIDE")" "$(cat "$ROOT"/tests/{shell/guide,system/guest-demo}.sh | grep -c $'^\tfollow_guide ')"
}

test_cpu_is_high() {
	start_service
	follow_guide 'CPU is high' 1
	assert_match 1 render_thumbnails
	assert_match flame.html render_thumbnails
	assert_match 4 'chains\.c:[0-9]+ +BURN'
}

test_slow_but_idle() {
	start_service
	export thread=client
	follow_guide 'It is slow, but the CPU is idle' 3
	assert_match 1 ' frontend'
	assert_match 2 'compactor .* in (rebuild_index|wait_for_replica)'
	assert_match 3 index_lock
}

test_an_occasional_stall() {
	start_service
	follow_guide 'It stalls now and then' 5
	assert_match 1 'compactor .* in rebuild_index'
	assert_match 3 'compactor .* in rebuild_index'
}

test_a_slow_build() {
	need_root "to trace waits"
	printf '%b\n' 'all: slow a b c' 'slow:' '\tsleep 1' 'a b c:' '\t/bin/true' >Makefile
	unset MAKEFLAGS MFLAGS MAKELEVEL
	follow_guide 'A build is slow' 0
	assert_match 2 'sleep .* slept'
	assert_match 3 ' true'
}

test_a_regression() {
	need_root "to trace waits"
	mkdir old new
	printf '#!/bin/sh\n%s\n' 'seq 100000 | gzip >/dev/null' >old/bench
	printf '#!/bin/sh\n%s\n' 'seq 2000000 | gzip >/dev/null' >new/bench
	chmod +x {old,new}/bench
	follow_guide 'It has become slower' 0
	assert_match 3 '\*.* gzip'
	assert_match 4 gzip
}

run_tests "$@"
