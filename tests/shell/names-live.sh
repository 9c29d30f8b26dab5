#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: release asan
#
# Names for running processes whose files are not what their paths suggest.

# shellcheck source=tests/lib/symbols.sh
. "$(dirname "$0")/../lib/symbols.sh"

TOP=("$XTOP" top -e cpu-clock:u -F 2000 --format json --sort 'dso,sym')
# Runs its arguments with a tmpfs of their own over ./box, which holds the files of ./image.
CONTAIN=(unshare --mount --pid --fork --kill-child --mount-proc sh -c 'mount -t tmpfs box box && cp image/* box && exec "$@"' -)
# Lets a job that waits for ./go idle for a while, and then run.
GO='until [ -e ready ]; do sleep 0.05; done; sleep 1; : >go; wait'

# start COMMAND...: until it has created ./ready. Sets PID.
start() {
	spawn "$@"
	PID=$!
	wait_until test -e ready
}

attach() {
	run 0 "${TOP[@]}" -p "$PID" --duration 0.7
}

prepare_container() {
	need_root "for namespaces"
	mkdir image box
	build_spin image/app inside "$@"
	build_spin box/app outside "$@"
}

test_container_binary_is_named_and_not_the_hosts_file() {
	prepare_container
	start "${CONTAIN[@]}" box/app 60000
	PID=$(pgrep -P "$PID")
	attach
	assert_hottest app inside
}

test_container_without_build_ids_is_named_after_it_has_gone() {
	prepare_container -Wl,--build-id=none
	run 0 "${TOP[@]}" -- "${CONTAIN[@]}" box/app 700
	assert_hottest app inside
}

# Its samples are too few to wake the reader, so they are read only after its exit.
test_a_program_that_idles_first_is_named_after_it_has_gone() {
	prepare_container
	run 0 "${TOP[@]}" -- bash -c "${CONTAIN[*]@Q} box/app 200 go & $GO"
	assert_hottest app inside

	rm ready go
	run 0 "${TOP[@]}" -- bash -c "box/app 200 go & $GO; rm box/app"
	assert_hottest app outside
}

test_an_idle_target_that_ends_soon_after_attaching_is_named() {
	prepare_container
	start "${CONTAIN[@]}" box/app 100 go
	run 0 timeout 60 "${TOP[@]}" -p "$(pgrep -P "$PID")" -- sh -c ': >go; exec sleep 100'
	assert_hottest app inside
}

test_containers_own_debug_file_is_used_after_it_has_gone() {
	prepare_container
	objcopy --only-keep-debug image/app image/app.debug
	objcopy --strip-all --add-gnu-debuglink=image/app.debug image/app
	run 0 "${TOP[@]}" -- "${CONTAIN[@]}" box/app 700
	assert_hottest app inside
}

test_chrooted_overlay_binary_is_named_after_a_copy_up() {
	need_root "for namespaces"
	mkdir image layers root
	build_spin image/app layered -static -Wl,--build-id=none
	run 0 "${TOP[@]}" -- unshare --mount sh -ec 'mount -t tmpfs layers layers; mkdir layers/upper layers/work
		mount -t overlay -o lowerdir=image,upperdir=layers/upper,workdir=layers/work root root
		chmod 700 root/app; exec chroot root /app 700'
	assert_hottest app layered
}

test_deleted_binary_keeps_its_names() {
	build_spin app original
	start ./app 60000
	rm app
	attach
	assert_hottest "app (deleted)" original
}

test_replaced_binary_keeps_its_names_without_privileges() {
	need_root "to drop privileges"
	build_spin app original -Wl,--build-id=none
	start setpriv --bounding-set -sys_admin,-checkpoint_restore ./app 60000
	build_spin app replacement -Wl,--build-id=none
	run 0 setpriv --bounding-set -sys_admin,-checkpoint_restore "${TOP[@]}" -p "$PID" --duration 0.7
	assert_hottest "app (deleted)" original
}

test_binary_rebuilt_between_runs_never_lends_its_names() {
	build_spin first one
	build_spin second two
	run 0 "${TOP[@]}" -- sh -c 'cp first app && ./app 700 && rm app && cp second app && ./app 700'
	assert_json out '[.events[0].rows[] | select(.dso == "app" and .samples > 300) | .sym] | sort == ["one", "two"]'
}

test_binary_overwritten_in_place_never_lends_its_names() {
	build_spin app one -Wl,--build-id=none
	build_spin second two -Wl,--build-id=none
	cp app first
	run 0 "${TOP[@]}" -- sh -c './app 0; sleep 1; cp second app; ./app 300'
	assert_hottest app two

	cp first app
	spawn "${TOP[@]}" -d 0.2 --iterations 1000 -- \
		sh -c './app 300; until [ -e go ]; do sleep 0.05; done; cp second app; ./app 300; sleep 1' >out 2>err
	wait_until grep -q '"one"' out
	touch go
	wait_until grep -q '"two"' out
}

test_address_reused_after_dlclose_gets_the_new_names() {
	build_spin a.so in_a -shared -fPIC
	build_spin b.so in_b -shared -fPIC
	gcc -o reload "$SOURCES/reload.c"
	run 0 "${TOP[@]}" -o result -- ./reload ./a.so ./b.so
	assert_eq "$(uniq out | wc -l)" 1 "the number of load addresses"
	assert_json result '[.events[0].rows[] | select(.samples > 50) | .dso + " " + .sym] | sort == ["a.so in_a", "b.so in_b"]'
}

# watch_node: sees the functions of the node at PID, one of which is compiled after the first result.
watch_node() {
	spawn "${TOP[@]}" -p "$PID" -d 0.3 --iterations 1000 >out 2>err
	wait_until grep -q earlyFunction out
	assert_no_match out lateFunction
	touch go
	wait_until grep -q lateFunction out
	assert_match out "\[JIT\] tid $PID"
}

test_node_functions_compiled_after_attach_are_named() {
	need_command node
	start node --perf-basic-prof "$SOURCES/grow.js"
	defer rm -f "/tmp/perf-$PID.map"
	watch_node
}

test_node_in_a_container_is_named_from_its_own_map() {
	need_root "for namespaces"
	need_command node
	cp "$SOURCES/grow.js" .
	start unshare --mount --pid --fork --kill-child sh -c \
		'mount -t tmpfs tmp /tmp && exec node --perf-basic-prof <grow.js'
	PID=$(pgrep -P "$PID")
	watch_node
}

test_a_jit_that_writes_its_map_late_is_named_after_its_container_has_gone() {
	local jit=(unshare --mount --pid --fork --kill-child sh -c 'mount -t tmpfs tmp /tmp && exec ./jit')

	need_root "for namespaces"
	gcc -O1 -o jit "$SOURCES/jit.c"
	run 0 "${TOP[@]}" -- bash -c "${jit[*]@Q} & $GO"
	assert_json out '.events[0].rows | max_by(.samples).sym == "jitted"'
}

serve_stripped_spin() {
	build_spin app hot
	install -D app "served/buildid/$(build_id app)/debuginfo"
	strip app
	start_debuginfod served
	start ./app 60000
}

results_at_least() {
	[ "$(wc -l <out)" -ge "$1" ]
}

test_results_keep_coming_while_debuginfod_stalls() {
	serve_stripped_spin
	touch served/hold
	spawn "${TOP[@]}" -p "$PID" -d 0.2 --iterations 1000 >out 2>err
	wait_until test -e served/asked
	wait_until results_at_least $(($(wc -l <out) + 3))
	assert_no_match out '"hot"'
	rm served/hold
	wait_until grep -q '"hot"' out
}

test_a_stalled_download_does_not_delay_the_end_of_a_display() {
	serve_stripped_spin
	touch served/hold
	run 0 timeout -s KILL 30 "${TOP[@]}" -p "$PID" -d 0.2 --iterations 3
	assert_eq "$(wc -l <out)" 3 "the number of results"
}

test_a_single_result_gives_up_on_a_silent_debuginfod() {
	serve_stripped_spin
	touch served/hold
	run 0 timeout -s KILL 40 "${TOP[@]}" -p "$PID" --duration 0.2
	assert_match err 'debuginfod sent nothing for 5 s'
	assert_hottest app '[unknown]'
}

test_an_interrupt_ends_the_wait_for_debuginfod() {
	serve_stripped_spin
	touch served/hold
	DEBUGINFOD_TIMEOUT=600 spawn "${TOP[@]}" -p "$PID" --duration 0.2 >out 2>err
	wait_until test -e served/asked
	kill -INT $!
	wait_until grep -q 'wait for debuginfod was interrupted' err
	assert_hottest app '[unknown]'
}

test_a_single_result_waits_for_debuginfod() {
	serve_stripped_spin
	run 0 "${TOP[@]}" -p "$PID" -d 0.2 --duration 1
	assert_json out '[.events[0].rows[] | select(.dso == "app") | .sym] | index("[unknown]") == null'
	assert_hottest app hot
}

run_tests "$@"
