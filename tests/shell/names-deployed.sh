#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Names and lines of programs as they are built and deployed: Go, C++, archives, moved text.

# shellcheck source=tests/lib/symbols.sh
. "$(dirname "$0")/../lib/symbols.sh"

line_of() {
	grep -n "the line of $2" "$SOURCES/$1" | cut -d: -f1
}

# generate_all FILE SYMBOL...: a recording with a sample at each instruction of the SYMBOLs.
generate_all() {
	local symbol vaddr delta

	delta=$((0x$(address_of "$1" "$2") - 0x$(nm "$1" | awk -v name="$2" '$3 == name { print $1 }')))
	{
		map_line "$1"
		for symbol in "${@:2}"; do
			objdump -d --no-show-raw-insn --disassemble="$symbol" "$1" | sed -nE 's/^ +([0-9a-f]+):.*/\1/p'
		done | while read -r vaddr; do printf 'sample %x\n' $((0x$vaddr + delta)); done
	} | generate
}

# Writes the srclines of ./perf.data, into ./lines.
srclines() {
	run 0 "$XTOP" report -i perf.data --format json --sort srcline
	jq -r '.events[0].rows[].srcline' out | sort >lines
}

# build_go [OPTION...]: $GO_COMMAND picks another release of Go.
build_go() {
	need_command "${GO_COMMAND:=go}"
	GOCACHE=${GOCACHE:-$BUILD/go-cache} "$GO_COMMAND" build -o app "$@" "$SOURCES/leaf.go"
}

test_stripped_go_has_the_names_lines_and_inlines_of_its_dwarf() {
	local mode

	for mode in -buildmode=exe -buildmode=pie '-buildmode=pie -ldflags=-linkmode=external'; do
		# shellcheck disable=SC2086
		build_go $mode
		generate_all app main.leaf main.middle
		run 0 "$XTOP" report -i perf.data --format folded --inline
		sort out >want
		srclines
		mv lines want.lines
		strip app
		run 0 "$XTOP" report -i perf.data --format folded --inline
		assert_match out '^main.leaf;main.mix'
		sort out | diff want -
		srclines
		assert_match lines "^leaf.go:$(line_of leaf.go mix)$"
		diff want.lines lines
	done
}

test_stripped_go_has_whole_stacks() {
	need_root "to sample"
	build_go -ldflags='-s -w'
	run 0 "$XTOP" -F 2000 -g --format folded -- ./app
	assert_match out '^runtime.goexit;runtime.main;main.main;main.middle;main.leaf '
	assert_no_match out 'main.main;main.leaf'
}

test_go_on_its_system_stack_keeps_the_function_that_went_there() {
	need_root "to sample"
	build_go -ldflags='-s -w'
	run 0 "$XTOP" -e cpu-clock:u -F 5000 -g --format folded -- ./app trace
	assert_match out '^runtime.goexit;runtime.main;main.main;main.trace;runtime.Stack;runtime.systemstack;'
	assert_no_match out 'main.trace;runtime.systemstack'
	run 0 "$XTOP" -e cpu-clock:u -F 5000 --call-graph fp --format folded -- ./app trace
	assert_no_match out '^runtime.*main.trace;runtime.systemstack'
}

test_a_damaged_go_table_costs_only_its_own_names() {
	local offset

	build_spin good hot
	build_go
	generate "$(map_line app)" "sample $(address_of app main.leaf)" "$(map_line good)" "sample $(address_of good hot)"
	strip app
	assert_rows "app main.leaf; good hot"
	offset=$(objdump -h app | awk '$2 == ".gopclntab" { print $6 }')
	printf bad | dd of=app bs=1 seek=$((0x$offset)) conv=notrunc status=none
	assert_rows "app [unknown]; good hot"
	assert_match err 'app: its .gopclntab is damaged'
}

test_overloads_alone_get_their_signatures() {
	g++ -O1 -o app "$SOURCES/scopes.cc"
	generate_all app _Z5parsei _Z5parsed _Z6lonelyi _ZN3Box3getEv _ZNK3Box3getEv
	assert_rows "app Box::get(); app Box::get() const; app lonely; app parse(double); app parse(int)"
	assert_rows "app Box::get(); app Box::get() const; app parse(int)" -S 'Box::get,parse(int)'
	generate_all app _Z4fill3Box _Z4fill3Bag
	assert_rows "app fill(Bag); app fill(Box)"
}

test_inlined_cxx_has_its_scope_and_library_lines_have_the_users() {
	local name

	g++ -O2 -g -o app "$SOURCES/scopes.cc"
	generate_all app _ZN3app4workEv
	run 0 "$XTOP" report -i perf.data --format folded --inline
	for name in '\(anonymous namespace\)::'{Reader,Writer}::run \
		"app::work::\{lambda:$(line_of scopes.cc 'the lambda')\}::operator\(\)"; do
		assert_match out "^app::work;$name"
	done
	generate_all app _Z5totalPlS_
	srclines
	assert_match lines "^stl_algobase.h:[0-9]+ in scopes.cc:$(line_of scopes.cc total)$"
	assert_no_match lines '^stl[^ ]*$'
}

test_srcline_without_lines_is_function_and_offset() {
	build_spin app hot -g0
	generate "$(map_line app)" "sample $(address_of app hot 17)" "sample $(address_of app run)"
	srclines
	assert_eq "$(paste -sd' ' lines)" "hot+17 run+0"
}

test_lines_of_discarded_code_are_not_used() {
	local flags

	{
		echo 'volatile long sink;'
		echo "void dead(void) { $(printf 'sink = sink * 3 + 1; %.0s' {1..1000}) }"
		echo 'int main(void) { for (long i = 0; i < 9; i++) sink += i; }'
	} >dead.c
	for flags in -gdwarf-4 -gdwarf-5 -fuse-ld=gold; do
		gcc -O1 -g $flags -ffunction-sections -Wl,--gc-sections -o app dead.c
		generate_all app main
		srclines
		assert_eq "$(cat lines)" dead.c:3
	done
}

test_libraries_inside_an_archive_are_named() {
	local name offset

	for name in one two; do
		build_spin $name.so $name -shared -fPIC
		truncate -s %4096 $name.so
	done
	head -c 8192 /dev/zero | cat - one.so two.so >base.apk
	offset=8192
	for name in one two; do
		printf 'map %x 1000 %x - %s\n' $((BASE + 4096)) $((offset + 4096)) "$PWD/base.apk"
		echo "sample $(address_of $name.so $name)"
		offset=$((offset + $(stat -c %s $name.so)))
	done | generate
	assert_rows "base.apk one; base.apk two"
	srclines
	assert_match lines '^spin.c:'
	truncate -s -6000 base.apk
	assert_rows "base.apk [unknown]; base.apk one"
	assert_match err 'base.apk: the archive has no whole ELF file'
}

test_text_that_was_moved_keeps_its_names() {
	local pid

	need_root "to sample"
	need_command perf
	gcc -O1 -fno-toplevel-reorder -o app "$SOURCES/moved-text.c"
	run 0 "$XTOP" --format json -- ./app briefly
	assert_hottest app moved
	rm ready
	spawn ./app
	pid=$!
	wait_until test -e ready
	run 0 "$XTOP" --format json -p $pid --duration 0.5
	assert_hottest app moved
	perf record -qN -e cpu-clock -p $pid -- sleep 0.5
	run 0 "$XTOP" report --format json
	assert_hottest app moved
}

test_a_program_overwritten_since_a_recording_without_build_ids_has_no_names() {
	local file

	need_root "to sample"
	need_command perf
	build_spin app hot
	build_spin other never
	perf record -qz -e cpu-clock -o packed.data ./app 50
	perf record -q -e cpu-clock -o - ./app 50 >piped.data
	for file in packed.data piped.data; do
		run 0 "$XTOP" report -i $file --format json
		assert_hottest app hot
	done
	cat other >app
	for file in packed.data piped.data; do
		run 0 "$XTOP" report -i $file --format json
		assert_hottest app '[unknown]'
		assert_match err 'app: the file there is not the one that ran'
	done
}

run_tests "$@"
