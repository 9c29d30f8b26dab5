#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# --call-graph auto: whole stacks by default, however the code was built.

# shellcheck source=tests/lib/symbols.sh
. "$(dirname "$0")/../lib/symbols.sh"

ROOTS='^_start;[^[]*(\[unknown\];)?main;run'

build() {
	gcc -O2 -o whole "$@" "$SOURCES/whole.c"
}

profile() {
	run 0 "$XTOP" -e cpu-clock:u --format folded "$@"
}

# weight PATTERN: of the stacks in ./out that match.
weight() {
	PATTERN=$1 awk '{ n = $NF; sub(/ [0-9]+$/, "") } $0 ~ ENVIRON["PATTERN"] { sum += n } END { printf "%.0f", sum }' out
}

# assert_share PERCENT PICKED WANTED: of the weight of the stacks that match PICKED, so much matches WANTED.
assert_share() {
	local picked wanted

	picked=$(weight "$2") wanted=$(weight "$3")
	((picked > 0 && wanted * 100 >= picked * $1)) || fail "$wanted of $picked match '$3':"$'\n'"$(head out)"
}

test_a_short_run_is_whole_with_frame_pointers_and_without() {
	local flag

	for flag in -fomit-frame-pointer -fno-omit-frame-pointer; do
		build $flag
		profile -- ./whole roomy 0.25
		assert_share 100 'leaf$' "$ROOTS;roomy;middle;leaf$"
	done
}

test_the_kernels_chain_takes_over_where_the_copy_ends() {
	build -fno-omit-frame-pointer
	profile --call-graph dwarf,512 -- ./whole roomy 0.1
	assert_share 100 'leaf$' ';main;run;roomy;middle;leaf$'
}

test_the_chain_is_not_followed_through_code_without_frame_pointers() {
	build -fno-omit-frame-pointer
	profile --call-graph dwarf,512 -- ./whole sorting 0.1
	assert_share 100 'leaf$' '^\[truncated\];[^;]*;compare;roomy;middle;leaf$'
}

test_the_copy_shrinks_and_grows_and_no_sample_counts_twice() {
	local samples

	build -fno-omit-frame-pointer
	profile -F 2000 -- ./whole middle 0.7 sorting 1.3
	assert_share 100 'run;middle;leaf$|^[^;]*;middle;leaf$' "$ROOTS;middle;leaf$"
	assert_share 60 'compare;roomy;middle;leaf$' "$ROOTS;sorting;.*;compare;roomy;middle;leaf$"
	samples=$(weight .)
	((samples > 3200 && samples < 4400)) || fail "$samples samples in 2 s at 2 kHz"
}

test_fp_marks_the_stacks_that_lack_a_caller() {
	build -fno-omit-frame-pointer
	profile --call-graph fp -- ./whole middle 0.1
	assert_share 100 'leaf$' '^\[truncated\];.*;main;run;leaf$'
	assert_match err "some stacks lack callers.*: $(weight '^\[truncated\]'), "
	build -O0
	profile --call-graph fp -- ./whole middle 0.1
	(($(weight '^\[truncated\].*run;middle;leaf$') * 20 < $(weight 'run;middle;leaf$')))
}

test_fp_marks_a_chain_that_ends_inside_the_c_library() {
	build -O0
	profile --call-graph fp -- ./whole sorting 0.1
	assert_share 100 'compare;roomy;middle;leaf$' '^\[truncated\];.*compare;roomy;middle;leaf$'
}

test_garbage_that_looks_like_a_marker_hides_no_gap() {
	build -fomit-frame-pointer
	generate 'event 1 0 cpu-clock' "$(map_line whole)" "chain 0 1 $(address_of whole leaf) ffffffffffffffff"
	run 0 "$XTOP" report --format folded
	assert_match out '^\[truncated\];leaf '
}

test_fp_marks_a_chain_from_a_plt_stub() {
	local stub

	build -O0
	stub=$(objdump -d whole | awk '/<clock@plt>:/ { print $1 }')
	generate 'event 1 0 cpu-clock' "$(map_line whole)" "chain 0 1 $(mapped_at whole "$stub") $(address_of whole main 40)"
	run 0 "$XTOP" report --format folded
	assert_match out '^\[truncated\];main;clock@plt '
}

test_assembly_without_tables_keeps_its_caller() {
	build -fno-omit-frame-pointer
	profile -- ./whole checksum 0.1
	assert_share 100 'bare_loop$' "$ROOTS;checksum;bare_loop$"
}

test_functions_that_bolt_skips_are_unwound() {
	need_command llvm-bolt-16
	build -Wl,-q
	llvm-bolt-16 whole -o bolted -skip-funcs='middle.*' >/dev/null
	profile -- ./bolted middle 0.1
	assert_share 100 'leaf$' "$ROOTS;middle;leaf$"
}

test_a_wait_below_a_path_buffer_is_whole() {
	need_root "to follow the scheduler"
	build
	run 0 "$XTOP" summary --profile wall --format folded -- ./whole path 0.2
	assert_share 100 'with_path;usleep' "$ROOTS;with_path;usleep"
}

test_node_is_whole_while_it_waits_for_a_child() {
	need_root "to follow the scheduler"
	need_command node
	run 0 "$XTOP" summary --profile wall --format folded -- node -e 'require("child_process").execSync("sleep 0.2")'
	assert_share 100 'SyncProcessRunner.*epoll_p?wait' '^_start;.*node::Start;.*SyncProcessRunner.*epoll_p?wait'
}

test_many_events_do_not_run_out_of_descriptors() {
	local events cpus

	build
	events=$(printf 'cpu-clock:u,%.0s' {1..15})task-clock:u cpus=$(getconf _NPROCESSORS_CONF)
	spawn ./whole blocked 1
	wait_until is_paused $!
	run 0 prlimit --nofile=$((40 + 24 * cpus)) "$XTOP" -g -e "$events" -p $! --duration 0.1 --format json
}

is_paused() {
	[[ $(cat "/proc/$1/comm") = whole && $(cut -d' ' -f3 "/proc/$1/stat") = S ]]
}

test_a_thread_that_was_blocked_before_is_whole_with_frame_pointers() {
	need_root "to follow the scheduler"
	build -fno-omit-frame-pointer
	spawn ./whole blocked 1
	wait_until is_paused $!
	run 0 "$XTOP" summary --profile wall --format folded -p $! --duration 0.1
	assert_share 100 ';blocked;' "$ROOTS;blocked;"
}

run_tests "$@"
