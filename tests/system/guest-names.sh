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

test_kernel_code_is_read_from_kcore() {
	local start name size

	start=$(awk '$3 == "vfs_read" { print $1 }' /proc/kallsyms)
	run 0 "$TOOLS/kernel-code" "$start"
	read -r name size <out
	assert_eq "$name" vfs_read
	[ "$size" -gt 100 ] || fail "only $size bytes of code were read"
}

run_tests "$@"
