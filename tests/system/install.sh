#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Clones the project, builds it once with clang as a newcomer would, and uses every installed form.
# builds: release

# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/package.sh
. "$ROOT/tests/lib/package.sh"

CLONE=$SHARED/clone

make_clone() {
	quietly make -C "$CLONE" CC="$CCACHE clang" CFLAGS="$QUICK_CFLAGS" "$@"
}

assert_man_pages() {
	local command commands

	commands=$(perf xtop --list-cmds)
	[[ $commands = *report* ]] || fail "the commands are '$commands'"
	run 0 perf xtop --help
	assert_match out '^SHARED OPTIONS'
	for command in $commands; do
		assert_match out "^ +$command\$"
	done
	for command in ${commands/version/}; do
		at_terminal "perf xtop $command --help"
		assert_match out "PERF-XTOP-${command^^}\(1\)"
		assert_no_match out 'include::|Unresolved directive|linkperf:|^ *(----+|\[verse\])\s*$'
	done
}

# assert_unit_is_disabled ROOT: systemd accepts the unit in that tree, and finds its program there.
assert_unit_is_disabled() {
	need_command systemd-analyze
	run 1 systemctl --root="$PWD/$1" is-enabled perf-xtop.service
	assert_eq "$(cat out)" disabled
	printf '[Unit]\nDefaultDependencies=no\n' >"$1/usr/lib/systemd/system/sysinit.target"
	run 0 systemd-analyze --root="$PWD/$1" --man=no verify perf-xtop.service
	assert_no_match err perf-xtop
}

test_1_a_fresh_clone_builds_and_runs_in_place() {
	need_command clang
	"$ROOT/scripts/source-files.sh" | tar -x --one-top-level=origin
	git -C origin init -q
	git -C origin add -A
	git -C origin -c user.name=test -c user.email=test@localhost commit -qm test
	git clone -q "file://$PWD/origin" "$CLONE"
	make_clone
	assert_eq "$(git -C "$CLONE" status --porcelain)" "" "what the build left outside build/"
	make_clone
	assert_no_match log '^  [A-Z]+ '
	PATH=$CLONE/build:$PATH
	assert_works "$CLONE/build/plugins"
	assert_man_pages
	run 129 perf xtop report --help
	assert_match err 'Usage: perf xtop report'
}

test_2_installs_under_another_prefix_and_uninstalls() {
	local prefix="$PWD/my tools"

	mkdir -p "$prefix/bin"
	touch "$prefix/bin/other"
	make_clone install prefix="$prefix"
	assert_match log "set PERF_EXEC_PATH=$prefix/libexec/perf-core"
	mv "$CLONE" "$CLONE.away"
	defer mv "$CLONE.away" "$CLONE"
	PATH=$prefix/bin:$PATH
	assert_works "$prefix/lib/perf-xtop/plugins"
	assert_man_pages
	PERF_EXEC_PATH=$prefix/libexec/perf-core assert_script_hooks
	echo '#include <xtop-plugin.h>' >plugin.c
	PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags perf-xtop | xargs gcc -Wall -Werror -c plugin.c
	CLONE=$CLONE.away make_clone uninstall prefix="$prefix"
	assert_eq "$(find "$prefix" ! -type d -o -name '*xtop*')" "$prefix/bin/other" "what is left"
}

test_3_destdir_holds_everything_and_is_named_nowhere() {
	(umask 077 && make_clone install DESTDIR="$PWD/stage" prefix=/usr/local)
	assert_eq "$(grep -rlF "$PWD/stage" stage; find stage -lname '/*' -o -xtype l -o ! -perm -o=r)" "" "wrong files"
	PATH=$PWD/stage/usr/local/bin:$PATH
	assert_works stage/usr/local/lib/perf-xtop/plugins
	PERF_EXEC_PATH=$PWD/stage$(perf --exec-path) assert_script_hooks
	make_clone uninstall DESTDIR="$PWD/stage" prefix=/usr/local
	assert_eq "$(find stage ! -type d)" "" "what is left"
	run 2 make -C "$CLONE" uninstall prefix=here
	assert_match err 'not an absolute path'
}

test_4_the_package_names_its_needs_and_works_unpacked() {
	local package

	make_clone deb
	dpkg-deb -f "$CLONE"/build/perf-xtop_*.deb Depends | tr , '\n' >depends
	for package in libc6 libdw1 libtraceevent1 libtracefs1 libncursesw6 linux-perf libdebuginfod1 libmicrohttpd12; do
		assert_match depends "^ *$package( |\$)"
	done
	dpkg-deb -x "$CLONE"/build/perf-xtop_*.deb root
	dpkg-deb -I "$CLONE"/build/perf-xtop_*.deb md5sums | (cd root && md5sum --quiet -c)
	# With no scripts and no links, nothing enables or starts the service.
	assert_eq "$(dpkg-deb --ctrl-tarfile "$CLONE"/build/perf-xtop_*.deb | tar -t | sort | xargs)" './ ./control ./md5sums'
	assert_unit_is_disabled root
	PATH=$PWD/root/usr/bin:$PATH
	assert_works root/usr/lib/perf-xtop/plugins
	assert_man_pages
	PERF_EXEC_PATH=$PWD/root$(perf --exec-path) assert_script_hooks
}

test_5_the_tarball_is_the_source_and_can_make_itself() {
	export SOURCE_DATE_EPOCH=1700000000
	touch "$CLONE/stray"
	make_clone dist
	rm "$CLONE/stray"
	tar -xf "$CLONE"/build/perf-xtop-*.tar.gz
	diff -r -x .git -x build "$CLONE" perf-xtop-*/
	cmp {"$CLONE",perf-xtop-*}/scripts/packages/build
	quietly make -C perf-xtop-*/ dist
	cmp "$CLONE"/build/perf-xtop-*.tar.gz perf-xtop-*/build/perf-xtop-*.tar.gz
}

# With this machine's library headers, which are the same on arm64.
test_6_code_that_differs_by_architecture_compiles_for_arm64() {
	local objects

	need_command aarch64-linux-gnu-gcc
	mapfile -t objects < <(cd "$CLONE" && grep -rlE '__(x86_64|aarch64)__|<asm/|ring_buffer' --include='*.c' \
		builtin util plugins | sed 's|\(.*\)\.c$|build/arm64/\1.o|')
	quietly make -C "$CLONE" O=build/arm64 CROSS_COMPILE=aarch64-linux-gnu- PKG_CONFIG=pkg-config CFLAGS="$QUICK_CFLAGS" \
		CPPFLAGS="-idirafter /usr/include -idirafter /usr/include/$(gcc -dumpmachine)" \
		"${objects[@]}" build/arm64/kernel-lib/subcmd/parse-options.o
	readelf -h "$CLONE/${objects[0]}" >out
	assert_match out AArch64
}

run_tests "$@"
