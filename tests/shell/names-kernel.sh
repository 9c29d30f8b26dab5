#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Names for the kernel, its modules, BPF programs and the vDSO, on generated recordings.

# shellcheck source=tests/lib/symbols.sh
. "$(dirname "$0")/../lib/symbols.sh"

KERNEL='[kernel.kallsyms]'
OTHER_ID=00112233445566778899aabbccddeeff00112233

# kernel_line TEXT [BUILD_ID]: the script line of a kernel that was loaded at TEXT.
kernel_line() {
	echo "kmap $1 2000000 $1 ${2:--} ${KERNEL}_text"
}

write_kallsyms() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' 'ffffffff81000000 T _text' 'ffffffff81000100 T __alias' 'ffffffff81000100 t last_alias' \
		'ffffffff81000200 T schedule' 'ffffffff81000300 T _etext' \
		$'ffffffffc0001080 t mod_second\t[my_mod]' $'ffffffffc0001000 t mod_first\t[my_mod]' >"$1"
}

# running_address SYMBOL [OFFSET]
running_address() {
	printf '%x\n' $((0x$(awk -v name="$1" '$3 == name { print $1; exit }' /proc/kallsyms) + ${2:-0}))
}

test_kallsyms_of_another_boot_is_moved_to_fit() {
	write_kallsyms kallsyms
	generate "$(kernel_line ffffffff9a000000)" 'ksample ffffffff9a000110' 'ksample ffffffff9a000210'
	assert_rows "$KERNEL last_alias; $KERNEL schedule" --kallsyms kallsyms
}

test_kernel_function_is_told_from_its_namesake_in_user_space() {
	local user

	write_kallsyms kallsyms
	build_spin app schedule
	user="sample $(address_of app schedule)"
	generate "$(kernel_line ffffffff9a000000)" "$(map_line app)" 'ksample ffffffff9a000210' "$user" "$user"
	"$XTOP" report -i perf.data --kallsyms kallsyms --sort sym --format json >rows.json
	assert_json rows.json '[.events[0].rows[] | [.sym, .kernel, .samples]] ==
		[["schedule", null, 2], ["schedule", true, 1]]'
	"$XTOP" report -i perf.data --kallsyms kallsyms --sort sym,comm --hierarchy >levels
	assert_match levels '66\.67% +\[\.\] schedule'
	assert_match levels '33\.33% +\[k\] schedule'
}

test_kallsyms_is_found_in_perfs_cache() {
	write_kallsyms "cache/.build-id/00/${OTHER_ID:2}/kallsyms"
	generate "$(kernel_line ffffffff9a000000 $OTHER_ID)" 'ksample ffffffff9a000210'
	assert_rows "$KERNEL schedule"
}

test_module_is_named_from_kallsyms() {
	write_kallsyms kallsyms
	generate 'kmap ffffffffc0001000 4000 0 - /lib/modules/1/my-mod.ko.xz' 'ksample ffffffffc0001084'
	assert_rows "[my_mod] mod_second" --kallsyms kallsyms
}

test_module_is_named_from_its_file() {
	mkdir -p root/lib
	printf 'void first(void) {}\nvoid second(void) {}\nint data = 1;\n' | gcc -c -o root/lib/my-mod.ko -xc -
	generate 'release other' 'kmap ffffffffc0001000 4000 0 - /lib/my-mod.ko.xz' \
		"ksample $(printf %x $((0xffffffffc0001000 + 0x$(nm root/lib/my-mod.ko | awk '/second/ { print $1 }'))))" \
		'ksample ffffffffc0001000'
	xz root/lib/my-mod.ko
	assert_rows "[my_mod] first; [my_mod] second" --symfs root
}

test_vmlinux_is_moved_by_kaslr_and_must_be_the_same_build() {
	local ip

	printf 'void _text(void) {}\nvoid schedule(void) {}\n' >kernel.c
	gcc -g -nostdlib -static -mcmodel=kernel -fno-pie -Wl,-Ttext=0xffffffff81000000,-e,_text -o vmlinux kernel.c
	ip=$(printf %x $((0x$(nm vmlinux | awk '/schedule/ { print $1 }') + 0x19000000)))
	generate "$(kernel_line ffffffff9a000000 "$(build_id vmlinux)")" "ksample $ip"
	assert_rows "$KERNEL schedule" -k vmlinux
	run 0 "$XTOP" report -i perf.data --format json --sort srcline --vmlinux vmlinux
	assert_match out 'kernel\.c:2'
	generate "$(kernel_line ffffffff9a000000 $OTHER_ID)" "ksample $ip"
	assert_rows "$KERNEL [unknown]" -k vmlinux
	assert_match err 'vmlinux is not used: it is of another build'
}

test_running_kallsyms_names_only_the_running_kernel() {
	local text ip

	need_root "to see kernel addresses"
	text=$(running_address _stext)
	ip=$(running_address vfs_read 4)
	generate "arch $(uname -m)" "release $(uname -r)" "kmap $text 4000000 $text - ${KERNEL}_stext" "ksample $ip"
	assert_rows "$KERNEL vfs_read"
	generate "arch $(uname -m)" "release other" "kmap $text 4000000 $text - ${KERNEL}_stext" "ksample $ip"
	assert_rows "$KERNEL [unknown]"
	assert_match err 'not of the running one.*--kallsyms or --vmlinux'
}

test_without_a_build_id_only_the_same_boot_names_the_kernel() {
	local text ip moved start

	need_root "to see kernel addresses"
	text=$(running_address _stext)
	ip=$(running_address vfs_read 4)
	moved=$(running_address _stext 0x200000)
	generate "arch $(uname -m)" "release $(uname -r)" "kmap $moved 4000000 $moved - ${KERNEL}_stext" \
		"ksample $(running_address vfs_read 0x200004)"
	assert_rows "$KERNEL [unknown]"
	for start in "$text 4000000 $text" '0 0 0'; do
		generate "arch $(uname -m)" "release $(uname -r)" "kmap $start - ${KERNEL}_stext" "ksample $ip"
		assert_rows "$KERNEL vfs_read"
		touch -d 2020-01-01 perf.data
		assert_rows "$KERNEL [unknown]"
		assert_match err 'of another boot'
	done
}

test_hidden_addresses_are_explained() {
	printf '0000000000000000 T %s\n' _text schedule >kallsyms
	generate "kmap 0 0 0 - ${KERNEL}_text" 'ksample ffffffff81000210'
	assert_rows "$KERNEL [unknown]" --kallsyms kallsyms
	assert_match err 'sysctl kernel.kptr_restrict=0'
}

test_bpf_programs_are_named_by_their_records() {
	generate 'release other' 'ksymbol ffffffffc0100000 80 bpf_prog_1f_one' 'ksample ffffffffc0100010' \
		'ksymbol ffffffffc0100000 40 bpf_prog_2e_two' 'ksample ffffffffc0100010'
	assert_rows "bpf_prog_1f_one bpf_prog_1f_one; bpf_prog_2e_two bpf_prog_2e_two"
}

test_running_vdso_names_only_the_running_kernels() {
	local release offset

	for release in "$(uname -r)" other; do
		{
			printf '%s\n' "arch $(uname -m)" "release $release" "map $BASE 2000 0 - [vdso]"
			for ((offset = 0; offset < 0x2000; offset += 16)); do printf 'sample %x\n' $((BASE + offset)); done
		} | generate
		run 0 "$XTOP" report -i perf.data --format json --sort dso,sym
		[ "$release" = other ] || assert_match out clock_gettime
	done
	assert_rows "[vdso] [unknown]"
}

run_tests "$@"
