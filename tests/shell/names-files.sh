#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Names from ELF files, on generated recordings of real builds.

# shellcheck source=tests/lib/symbols.sh
. "$(dirname "$0")/../lib/symbols.sh"

# split_spin [GCC_OPTION...]: a recording of ./app, which is then stripped into app.debug.
split_spin() {
	build_spin app hot "$@"
	generate_hit app hot
	ID=$(build_id app)
	objcopy --only-keep-debug app app.debug
	strip app
}

place() {
	install -D "$1" "$2"
}

test_every_linker_layout_is_named() {
	local flags

	need_command ld.lld
	for flags in -pie -no-pie -static '-shared -fPIC' -fuse-ld=lld '-fuse-ld=lld -no-pie' -fuse-ld=gold \
		-Wl,-z,noseparate-code '-shared -fPIC -Wl,-Ttext-segment=0x3000000000' -Wl,--build-id=md5; do
		# shellcheck disable=SC2086
		build_spin app hot $flags
		generate_hit app hot
		assert_rows "app hot"
	done
}

# perf does not tell overloads apart.
without_parameters() {
	perl -pe 's/(\((?:[^()]|(?1))*\))+( const| volatile| &+)*$//' | sort -u
}

test_names_equal_perfs_at_every_symbol_of_real_libraries() {
	local name file delta vaddr

	need_command perf
	for name in libc.so.6 libstdc++.so.6; do
		file=$(realpath "$(gcc -print-file-name=$name)")
		vaddr=$(nm -D "$file" | awk '$2 == "T" { print $1; exit }')
		delta=$((0x$(mapped_at "$file" "$vaddr") - 0x$vaddr))
		{
			map_line "$file" "$file" -
			nm -DS "$file" | awk '$3 ~ /^[TWi]$/ { print $1 }' | while read -r vaddr; do
				printf 'sample %x\n' $((0x$vaddr + delta))
			done
		} | generate
		perf script -i perf.data -F ip,sym | sed -E 's/^ *[0-9a-f]+ //' | without_parameters >want
		run 0 "$XTOP" report -i perf.data --format json --sort sym
		jq -r '.events[0].rows[].sym' out | without_parameters >got
		[ "$(wc -l <want)" -gt 1000 ] || fail "perf named too little of $name"
		diff want got
	done
}

test_cxx_and_rust_are_demangled_unless_asked_not_to() {
	local name names=(_ZN2ns3BoxIiE3getEPKc _ZN4core3fmt5write17h0123456789abcdefE _RNvNtCs1234_7mycrate3foo3bar _Zbad)

	for name in "${names[@]}"; do echo "void $name(void) {}"; done | gcc -shared -o lib.so -xc -
	{
		map_line lib.so
		for name in "${names[@]}"; do echo "sample $(address_of lib.so "$name")"; done
	} | generate
	assert_rows "lib.so _Zbad; lib.so core::fmt::write; lib.so mycrate::foo::bar; lib.so ns::Box<int>::get"
	assert_rows "lib.so ${names[2]}; lib.so ${names[0]}; lib.so ${names[1]}; lib.so _Zbad" --no-demangle
}

test_plt_stubs_are_named_as_objdump_names_them() {
	local compiler dump vaddr name

	need_command aarch64-linux-gnu-gcc
	for compiler in gcc 'gcc -Wl,-z,now' 'gcc -Wl,-z,ibtplt' 'gcc -fuse-ld=lld' aarch64-linux-gnu-gcc \
		'aarch64-linux-gnu-gcc -no-pie -Wl,-z,force-bti,-z,pac-plt'; do
		printf 'void %s(void);\n' one two _ZN1a1bEv >calls.c
		echo 'int main(void) { one(); two(); _ZN1a1bEv(); }' >>calls.c
		$compiler -Wl,--unresolved-symbols=ignore-all -shared -fPIC -o app calls.c 2>/dev/null
		dump=${compiler%%gcc*}objdump
		"$dump" -dC app | sed -nE 's/^([0-9a-f]+) <([^-(]*)(\(\))?@plt>:$/\1 \2@plt/p' >stubs
		assert_match stubs 'a::b@plt'
		while read -r vaddr name; do
			generate "$(map_line app)" "sample $(mapped_at app "$vaddr")"
			assert_rows "app $name"
		done < <(grep -E 'two|a::b|cxa' stubs)
	done
}

test_a_stripped_file_folds_into_one_row_with_a_note() {
	build_spin app hot
	generate "$(map_line app)" "sample $(address_of app hot)" "sample $(address_of app run)"
	strip app
	assert_rows "app [unknown]"
	assert_eq "$(grep -c 'app: it is stripped. Install its debug symbols' err)" 1 "the number of notes"
}

test_debug_file_is_found_by_build_id() {
	split_spin
	place app "root$PWD/app"
	place app.debug "root/usr/lib/debug/.build-id/${ID:0:2}/${ID:2}.debug"
	rm app app.debug
	assert_rows "app hot" --symfs root
}

test_debug_file_alone_names_a_binary_that_is_gone() {
	local linker

	for linker in bfd lld; do
		split_spin -fuse-ld=$linker
		place app.debug "cache/.build-id/${ID:0:2}/${ID:2}/debug"
		rm app app.debug
		assert_rows "app hot"
	done
}

test_debuglink_is_followed_and_its_checksum_checked() {
	split_spin -Wl,--build-id=none
	mv app.debug names
	objcopy --add-gnu-debuglink=names app
	assert_rows "app hot"
	mkdir .debug
	mv names .debug
	assert_rows "app hot"
	echo >>.debug/names
	assert_rows "app [unknown]"
}

test_prelinked_file_is_named_by_its_unmoved_debug_file() {
	local id=-Wl,--build-id=0x0123456789abcdef

	build_spin original hot -shared -fPIC $id
	build_spin lib.so hot -shared -fPIC $id -Wl,-Ttext-segment=0x3000000000
	generate_hit lib.so hot
	objcopy --only-keep-debug original lib.debug
	objcopy --strip-all --add-gnu-debuglink=lib.debug lib.so
	assert_rows "lib.so hot"
	run 0 "$XTOP" report -i perf.data --format json --sort srcline
	assert_match out 'spin\.c:[0-9]+'
}

test_minidebuginfo_is_unpacked() {
	split_spin
	objcopy --strip-all --keep-symbol=hot app.debug mini
	xz mini
	rm app.debug
	objcopy --add-section .gnu_debugdata=mini.xz app
	assert_rows "app hot"
}

test_minidebuginfo_that_unpacks_past_the_limit_is_refused() {
	split_spin
	truncate -s 65M app.debug
	xz -0 app.debug
	objcopy --add-section .gnu_debugdata=app.debug.xz app
	assert_rows "app [unknown]"
}

test_perfs_build_id_cache_outlives_a_rebuild() {
	need_command perf
	build_spin app hot
	generate_hit app hot
	perf --buildid-dir "$PWD/elsewhere" buildid-cache --add app
	build_spin app rebuilt
	assert_rows "app hot" --buildid-dir elsewhere
}

test_another_build_is_never_used() {
	split_spin
	build_spin app rebuilt
	place app "cache/.build-id/${ID:0:2}/${ID:2}/elf"
	place app "root$PWD/app"
	rm app.debug
	assert_rows "app [unknown]"
	assert_match err 'app: the file there has another build id'
	assert_rows "app [unknown]" --symfs root
}

test_symfs_replaces_the_hosts_files() {
	build_spin app guest -Wl,--build-id=none
	generate_hit app guest
	place app "root$PWD/app"
	build_spin app host -Wl,--build-id=none
	assert_rows "app guest" --symfs root
	run 1 "$XTOP" report -i perf.data --symfs nowhere
	assert_match err 'cannot read --symfs nowhere'
}

test_debuginfod_supplies_symbols_and_missing_binaries() {
	split_spin
	place app.debug "served/buildid/$ID/debuginfo"
	place app "served/buildid/$ID/executable"
	rm app.debug
	assert_rows "app [unknown]"
	assert_match err 'set DEBUGINFOD_URLS'
	start_debuginfod served
	assert_rows "app hot"
	rm -r app downloads
	assert_rows "app hot"
	[ -s "downloads/$ID/executable" ] || fail "the binary was not fetched"
	rm -r served/buildid downloads
	assert_rows "app [unknown]"
	assert_match err 'unpack a perf archive into ~/.debug\.$'
}

test_a_bad_file_costs_only_its_own_names() {
	local bad

	build_spin good hot
	mkfifo fifo
	mkdir directory
	ln -s /dev/zero device
	echo text >text
	head -c 5000 good >cut.so
	for bad in 'fifo:not a regular file' 'directory:not a regular file' 'device:not a regular file' \
		'text:not a valid ELF' 'cut.so:not a valid ELF' 'absent:not found'; do
		generate "$(map_line good)" "map 1000 10000 0 - $PWD/${bad%:*}" "sample 2100" \
			"sample $(address_of good hot)"
		assert_rows "$(printf '%s\n' "${bad%:*} [unknown]" 'good hot' | sort | paste -sd';' | sed 's/;/; /')"
		assert_match err "${bad%:*}: .*${bad#*:}"
	done
}

# The sample in inner() unfolds into the whole chain, with the right line.
assert_inlined() {
	run 0 "$XTOP" report -i perf.data --format folded --inline
	assert_match out '^hot;outer( \(inlined\))?;inner( \(inlined\))? 1$'
	run 0 "$XTOP" report -i perf.data --format json --sort srcline
	assert_eq "$(jq -r '.events[0].rows[0].srcline' out)" "spin.c:$INNER_LINE"
}

generate_inner_hit() {
	local vaddr

	INNER_LINE=$(grep -n 'the line of inner' "$SOURCES/spin.c" | cut -d: -f1)
	vaddr=$(objdump -d --disassemble=hot "$1" | awk '/<sum>/ { print $1; exit }')
	generate "$(map_line "$1")" "sample $(mapped_at "$1" "${vaddr%:}")"
}

test_inlines_and_lines_come_from_every_form_of_dwarf() {
	local flags

	for flags in -gdwarf-4 -gdwarf-5 -gz -gsplit-dwarf '-gsplit-dwarf -gdwarf-4' -flto; do
		# shellcheck disable=SC2086
		build_spin app hot $flags
		generate_inner_hit app
		assert_inlined
	done
	objcopy --remove-section .debug_aranges app
	assert_inlined
	objcopy --compress-debug-sections=zstd app
	assert_inlined
}

test_a_dwo_file_of_another_build_or_a_fifo_gives_no_inlines() {
	build_spin app other -gsplit-dwarf
	mv app-spin.dwo other.dwo
	build_spin app hot -gsplit-dwarf
	generate_inner_hit app
	mv other.dwo app-spin.dwo
	assert_rows "app hot" --inline
	rm app-spin.dwo
	mkfifo app-spin.dwo
	assert_rows "app hot" --inline
}

test_inlines_come_from_a_debug_file_that_dwz_shared() {
	need_command dwz
	build_spin app hot
	build_spin other warm
	generate_inner_hit app
	dwz -m "$PWD/shared" app other
	objcopy --only-keep-debug app app.debug
	objcopy --strip-all --add-gnu-debuglink=app.debug app
	assert_inlined
	rm shared
	mkfifo shared
	assert_rows "app hot" --inline
}

test_jit_map_is_read_with_later_entries_winning() {
	mkdir -p root/tmp
	printf '1000 100 old\r\n0x2000 0x10 JS:*f a.js:1\nnonsense\n1080 10 new' >root/tmp/perf-100.map
	generate 'map 1000 2000 0 - //anon' 'sample 1000' 'sample 1085' 'sample 2005' 'sample 2500'
	assert_rows "[JIT] tid 100 JS:*f a.js:1; [JIT] tid 100 [unknown]; [JIT] tid 100 new; [JIT] tid 100 old" --symfs root
}

test_jit_map_past_the_limit_is_called_that() {
	mkdir -p root/tmp
	echo '1000 100 f' >root/tmp/perf-100.map
	truncate -s 1025M root/tmp/perf-100.map
	generate 'map 1000 2000 0 - //anon' 'sample 1000'
	assert_rows "[JIT] tid 100 [unknown]" --symfs root
	assert_match err 'perf-100.map is over 1 GiB'
}

run_tests "$@"
