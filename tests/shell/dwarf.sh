#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: release asan
#
# --call-graph dwarf: programs without frame pointers, live and recorded, and made-up arm64 samples.

# shellcheck source=tests/lib/symbols.sh
. "$(dirname "$0")/../lib/symbols.sh"

build_frames() {
	gcc -O2 -fomit-frame-pointer -fno-builtin -o frames "$@" "$SOURCES/frames.c"
}

profile() {
	run 0 "$XTOP" top -e cpu-clock:u -F 4000 --call-graph dwarf --format folded -- "$@"
}

# assert_stacks PICKED WANTED: of the samples in ./out whose stack matches PICKED, there are some and all match WANTED.
assert_stacks() {
	sed -E 's/ [0-9]+$//' out | grep -E -- "$1" >picked || fail "no stack matches '$1':"$'\n'"$(head out)"
	! grep -vE -- "$2" picked >&2 || fail "these stacks do not match '$2'"
}

test_recorded_stacks_are_whole_and_equal_perfs() {
	need_command perf
	perf record -q -N -e cpu-clock:u -F 500 --call-graph dwarf -o perf.data "$WORKLOADS/stacks-nofp" 1 1
	run 0 "$XTOP" report -i perf.data --format folded
	assert_stacks step_ '^[^[]*(\[unknown\];)*worker(;step_[0-9a-f]+)+$'
	grep -o 'worker;step.*' out | sed -E 's/ [0-9]+$//' | sort -u >got
	perf script -i perf.data --no-inline -F ip,sym | awk '
		$2 ~ /^step_/ { stack = ";" $2 stack }
		$2 == "worker" && stack { print "worker" stack }
		!NF { stack = "" }' | sort -u >want
	diff want got
}

test_signal_frames_lead_to_the_interrupted_code() {
	build_frames
	profile ./frames signal
	assert_stacks ';leaf$' '^_start;.*;main;via_signal;.*;handler;leaf$'
}

test_signal_trampoline_without_cfi_is_recognised() {
	build_frames
	profile ./frames restorer
	assert_stacks ';leaf$' '^_start;.*;main;via_signal;.*;restorer;handler;leaf$'
}

test_handler_on_another_stack_is_marked_as_cut() {
	build_frames
	profile ./frames altstack
	assert_stacks ';leaf$' '^\[truncated\];.*;handler;leaf$'
}

test_stacks_get_through_the_vdso() {
	build_frames
	profile ./frames vdso
	assert_stacks 'clock_gettime[^;]*;' '^_start;.*;main;(via_vdso|clock);'
}

test_stacks_get_through_plt_stubs_with_cfi_and_without() {
	local linker

	for linker in bfd lld; do
		build_frames -fuse-ld=$linker
		objdump -d frames | awk '/<labs@plt>:/ { print $1 }' >stub
		# ip, and then bp, sp and ip; the return address; and nothing of the caller's frame.
		generate 'regs 1c0' "$(map_line frames)" \
			"unwind $(mapped_at frames "$(cat stub)") 0 1000 $(mapped_at frames "$(cat stub)") $(address_of frames via_plt 20)"
		run 0 "$XTOP" report -i perf.data --format folded
		assert_eq "$(cat out)" "[truncated];via_plt;labs@plt 1"
		profile ./frames plt
		assert_stacks 'labs(@plt)?$' '^_start;.*;main;via_plt;labs(@plt)?$'
	done
}

test_dwarf_expressions_find_a_realigned_frame() {
	build_frames
	readelf --debug-dump=frames frames | grep -q 'DW_CFA_def_cfa_expression.*DW_OP_deref'
	profile ./frames realign
	assert_stacks 'leaf$' '^_start;.*;main;via_realign;leaf$'
}

test_debug_frame_serves_from_a_separate_file() {
	build_frames -g -fno-asynchronous-unwind-tables
	objcopy --only-keep-debug --compress-debug-sections frames frames.debug
	objcopy --strip-all --add-gnu-debuglink=frames.debug frames
	profile ./frames signal
	assert_stacks ';leaf$' '^_start;.*;main;via_signal;.*;handler;leaf$'
}

test_frame_pointers_serve_where_there_is_no_cfi() {
	build_frames -O0 -fno-omit-frame-pointer -fno-asynchronous-unwind-tables
	profile ./frames realign
	assert_stacks 'via_realign;leaf$' '^_start;.*;main;via_realign;leaf$'
}

test_stack_deeper_than_the_copy_is_marked_as_cut() {
	build_frames
	profile ./frames deep
	assert_stacks 'leaf$' '^\[truncated\];via_deep;leaf$'
	run 0 "$XTOP" top -e cpu-clock:u --call-graph dwarf,49152 --format folded -- ./frames deep
	assert_stacks 'leaf$' '^_start;.*;main;via_deep;leaf$'
}

at() {
	address_of arm64.so "$@"
}

# assert_arm64 STACK FP LR PC WORD...: a sample whose sp is 1000.
assert_arm64() {
	generate 'arch aarch64' 'regs 1e0000000' "$(map_line arm64.so)" "unwind $4 $2 $3 1000 ${*:4}"
	run 0 "$XTOP" report -i perf.data --format folded
	assert_eq "$(cat out)" "$1 1"
}

test_arm64_samples_unwind_on_any_host() {
	local stub frames context

	need_command aarch64-linux-gnu-gcc
	aarch64-linux-gnu-gcc -shared -nostdlib -o arm64.so "$SOURCES/arm64.S"
	stub=$(mapped_at arm64.so "$(aarch64-linux-gnu-objdump -d arm64.so | awk '/<imported@plt>:/ { print $1 }')")
	# The frame record of bare(), and the frame of signed(), whose return address carries a signature.
	frames=(0 "$(at signed 16)" 0 0 0 "2a$(printf %012x "0x$(at start 4)")")

	assert_arm64 'start;signed;bare;leaf' 1000 "$(at bare 12)" "$(at leaf)" "${frames[@]}"
	assert_arm64 'start;signed;bare;imported@plt' 1000 "$(at bare 12)" "$stub" "${frames[@]}"
	assert_arm64 '[truncated];signed;bare;leaf' 1000 "$(at bare 12)" "$(at leaf)" "${frames[@]:0:4}"

	# A signal frame: x29, x30, sp and pc follow 39 words of headers and x0 to x28.
	mapfile -t context < <(yes 0 | head -n $((39 + 29)))
	context+=(1240 "$(at bare 12)" 1240 "$(at leaf)")
	assert_arm64 'start;signed;bare;leaf;sigreturn;leaf' 0 "$(at sigreturn)" "$(at leaf)" "${context[@]}" "${frames[@]}"
}

test_arm64_chains_get_a_leafs_caller_from_the_link_register() {
	need_command aarch64-linux-gnu-gcc
	aarch64-linux-gnu-gcc -shared -nostdlib -o arm64.so "$SOURCES/arm64.S"
	generate 'arch aarch64' 'regs 40000000' "$(map_line arm64.so)" \
		"linked $(at bare 12) 0 1 $(at leaf) $(at signed 16)" \
		"linked $(at bare 12) 0 1 $(at signed 16) $(at start 4)"
	run 0 "$XTOP" report -i perf.data --format folded
	assert_eq "$(sort out)" $'signed;bare;leaf 1\nstart;signed 1'
}

run_tests "$@"
