#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Names of the running kernel that need a machine of their own.
# builds: release

# shellcheck source=tests/lib/guest.sh
. "$(dirname "$0")/../lib/guest.sh"

guest_needs --cpus 2 --program perf --module loop --module ext4

TOP=("$XTOP" top -e cpu-clock -F 250 --format json --sort 'dso,sym')
BPF_IS_HOTTEST='.events[0].rows[0].sym | test("^bpf_prog_[0-9a-f]{16}_spin$")'

test_bpf_program_loaded_during_the_run_is_named() {
	run 0 "${TOP[@]}" -- "$WORKLOADS/bpf-spin" 1
	assert_json out "$BPF_IS_HOTTEST"
}

test_bpf_program_loaded_before_the_run_is_named() {
	spawn "$WORKLOADS/bpf-spin" 60
	wait_until test -e ready
	run 0 "${TOP[@]}" -p $! --duration 1
	assert_json out "$BPF_IS_HOTTEST"
}

# Only a file system with a real device number shows the kernel's fault, and only on 5.12 to 6.1.192.
test_a_concurrent_perf_record_keeps_its_names() {
	truncate -s 16M disk
	busybox mke2fs -F disk
	mkdir ext4
	mount -t ext4 -o loop disk ext4
	defer umount ext4
	cp "$WORKLOADS/server" ext4/
	run 0 perf record -q -N -e cpu-clock:u -F 250 -- "${TOP[@]}" -o inner -- ext4/server 1
	run 0 "${TOP[@]}" -o outer -- perf record -q -N -e cpu-clock:u -F 250 -o second.data -- ext4/server 1
	for file in perf.data second.data; do
		run 0 perf script -i $file --show-mmap-events -F ip,sym
		assert_match out 'MMAP2 .* 07:00 .*/ext4/server'
		assert_match out ' checksum$'
	done
	assert_match inner '"checksum"'
	assert_match outer '"checksum"'
}

test_hidden_kernel_addresses_are_explained() {
	defer sysctl -qw "kernel.kptr_restrict=$(cat /proc/sys/kernel/kptr_restrict)"
	sysctl -qw kernel.kptr_restrict=2
	run 0 "${TOP[@]}" -- dd if=/dev/zero of=/dev/null bs=1M count=500
	assert_json out '.events[0].rows[0] | .dso == "[kernel.kallsyms]" and .sym == "[unknown]"'
	assert_match err 'sysctl kernel.kptr_restrict=0'
}

TRACING=/sys/kernel/tracing

# record_probe FUNCTION COMMAND...: samples each call of it, through a probe that is off afterwards.
record_probe() {
	[ -e $TRACING/kprobe_events ] || mount -t tracefs none $TRACING
	echo "p:entry $1" >$TRACING/kprobe_events
	defer sh -c "echo 0 >$TRACING/events/kprobes/enable; echo >$TRACING/kprobe_events"
	run 0 perf record -q -N --no-bpf-event -e kprobes:entry -- "${@:2}"
}

test_annotation_shows_a_call_site_as_the_kernel_has_patched_it() {
	record_probe vfs_read head -c 1 /dev/zero
	run 0 "$XTOP" annotate vfs_read
	assert_match out 'from /proc/kcore'
	assert_match out 'call.* <(rw_verify_area|security_file_permission)>'
	grep -m 2 ' :  ' out >entry
	assert_match entry ': +nopl'
	assert_no_match entry call
	echo 1 >$TRACING/events/kprobes/enable
	run 0 "$XTOP" annotate vfs_read
	grep -m 2 ' :  ' out >entry
	assert_match entry ': +call'
	touch -d 2020-01-01 perf.data
	run 0 "$XTOP" annotate vfs_read
	assert_match out 'No disassembly'
}

test_annotation_of_a_module_names_what_it_calls_in_the_kernel() {
	truncate -s 1M disk
	record_probe lo_ioctl busybox losetup /dev/loop0 disk
	busybox losetup -d /dev/loop0
	run 0 "$XTOP" annotate lo_ioctl
	assert_match out '^# lo_ioctl in \[loop\]'
	assert_match out 'from /proc/kcore'
	assert_match out 'call.* <mutex_unlock>$'
}

test_annotation_of_a_bpf_program_that_is_still_loaded() {
	spawn "$WORKLOADS/bpf-spin" 600
	wait_until test -e ready
	run 0 perf record -q -N -e cpu-clock -F 250 -p $! -- sleep 1
	kill -STOP $!
	run 0 "$XTOP" annotate -E 1
	assert_match out '^# bpf_prog_.*_spin in '
	assert_match out 'from /proc/kcore'
}

test_a_leader_reads_its_group_on_whole_cpus_and_on_a_command() {
	local target

	for target in -a ''; do
		run 0 "$XTOP" top $target -e '{page-faults/period=100/,minor-faults}:S' -s sym --format json -- "$WORKLOADS/faults" now 5000
		assert_json out '.events | length == 2 and all(.rows[0] | .sym == "touch_pages" and (.period - 5000 | fabs) <= 400)'
	done
}

run_tests "$@"
