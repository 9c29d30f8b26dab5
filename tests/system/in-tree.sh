#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Adds xtop to a Linux tree, builds perf with it, and takes it out again. The tree is the
# oldest linux-source installed, or with LINUX_VERSION=6.12 that one.
# builds: release
# shellcheck disable=SC2016

# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/package.sh
. "$ROOT/tests/lib/package.sh"

TREE=$SHARED/linux
OUTPUT=$SHARED/output
IN_TREE=$ROOT/scripts/in-tree.sh
FEATURES_OFF=(NO_{AUXTRACE,CAPSTONE,DEMANGLE,JEVENTS,JVMTI,LIBAUDIT,LIBBABELTRACE,LIBBFD,LIBBPF,LIBCAP,LIBCRYPTO}"=1"
	NO_{LIBELF,LIBLLVM,LIBNUMA,LIBPERL,LIBPFM4,LIBPYTHON,LIBUNWIND,PERF_READ_VDSO32,PERF_READ_VDSOX32}"=1"
	NO_{SDT,SHELLCHECK,SLANG,SYSCALL_TABLE}"=1")

# Names, types, modes and contents.
fingerprint() {
	tar -c -C "$TREE" --sort=name --mtime=@0 . | sha256sum
}

make_perf() {
	quietly make -C "$TREE/tools/perf" O="$OUTPUT" CC="$CCACHE gcc" DEBUG=1 EXTRA_CFLAGS="$QUICK_CFLAGS" \
		"${FEATURES_OFF[@]}" prefix="$SHARED/prefix" "$@"
}

unpack_tree() {
	local version paths=(scripts/subarch.include tools/{arch,build,lib,perf,scripts}
		tools/testing/selftests/{Makefile,lib.mk,kselftest})

	version=${LINUX_VERSION:-$(find /usr/src -name 'linux-source-*.tar.xz' -printf '%f\n' |
		sed 's/^linux-source-//; s/.tar.xz$//' | sort -V | head -n 1)}
	[ -n "$version" ] || skip "needs the linux-source package"
	[ "$version" = 6.1 ] || paths+=(arch/arm64/tools)
	"$ROOT/scripts/unpack-kernel.sh" "$TREE" "$version" "${paths[@]}"
	tar -xf "/usr/src/linux-source-$version.tar.xz" -C "$TREE" --strip-components=1 --no-same-owner --occurrence \
		"linux-source-$version/MAINTAINERS"
	echo "#define PERF_VERSION \"$version\"" >"$TREE/PERF-VERSION-FILE"
}

test_1_adds_twice_and_undoes_to_the_same_bytes() {
	local before once path

	unpack_tree
	before=$(fingerprint)
	run 0 "$IN_TREE" "$TREE"
	once=$(fingerprint)
	[ "$once" != "$before" ] || fail "nothing was added"
	touch "$TREE/tools/perf/xtop/builtin/stale.c"
	touch built
	run 0 "$IN_TREE" "$TREE"
	[ ! built -nt "$TREE/tools/perf/xtop/Makefile" ] || fail "make would keep the objects of the older copy"
	assert_eq "$(fingerprint)" "$once" "the tree after more runs"
	assert_match "$TREE/MAINTAINERS" '^F:.tools/perf/xtop/$'
	assert_no_match <(find "$TREE/tools/perf/xtop") '\.(png|go)$|/\.ci|tests/(bench|system)'
	# shellcheck disable=SC2013 # the paths have no spaces
	for path in $(grep -rhIoP '\$ROOT"?/\K(tests|scripts)/[\w./-]*' "$TREE/tools/perf/xtop/tests" | sort -u); do
		compgen -G "$TREE/tools/perf/xtop/$path*" >/dev/null || fail "the copy's tests need $path"
	done
	run 0 "$IN_TREE" --undo "$TREE"
	run 0 "$IN_TREE" --undo "$TREE"
	assert_eq "$(fingerprint)" "$before" "the tree after undoing"
}

test_2_leaves_an_unknown_tree_alone() {
	local before

	run 1 "$IN_TREE" .
	assert_match err 'has no tools/perf'
	TREE=$PWD/odd
	mkdir -p odd/tools/perf
	cp "$SHARED"/linux/tools/perf/{perf.c,builtin.h} odd/tools/perf
	before=$(fingerprint)
	run 1 "$IN_TREE" odd
	assert_match err 'command-list.txt is missing'
	assert_eq "$(fingerprint)" "$before" "the tree"
	mkdir odd/tools/perf/xtop
	run 1 "$IN_TREE" --undo odd
	assert_match err 'not a copy of xtop'
}

as_submitter() {
	GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=user.name GIT_CONFIG_VALUE_0=Test GIT_CONFIG_KEY_1=user.email \
		GIT_CONFIG_VALUE_1=test@example.org "$@"
}

# What perf's build asks of xtop's, with the same flags, so that a later test need not compile it again.
make_xtop_for_perf() {
	quietly make -C "$TREE/tools/perf/xtop" O="$OUTPUT/xtop/build" KERNEL_SRC="$TREE" CC="$CCACHE gcc" \
		CFLAGS="-O0 -g $QUICK_CFLAGS -fno-lto" prefix="$SHARED/prefix" for-perf
	quietly gcc -shared -z defs -o linked.so "$OUTPUT/xtop/build/builtin-xtop.o" "@$OUTPUT/xtop/build/builtin-xtop.libs"
}

# The lint has run checkpatch on the C files, which would take a minute here.
test_3_patches_apply_and_each_step_builds() {
	local patch

	quietly as_submitter make -C "$ROOT" patches O="$PWD" KERNEL_SRC="$TREE"
	git -C "$TREE" init -q
	git -C "$TREE" add -f MAINTAINERS tools/perf/{*.[ch],*.txt,Makefile.perf} tools/testing/selftests/Makefile
	as_submitter git -C "$TREE" commit -qm Linux
	for patch in "$PWD"/patches/*.patch; do
		assert_match "$patch" '^Signed-off-by: Test <test@example.org>$'
		quietly as_submitter git -C "$TREE" am "$patch"
		make_xtop_for_perf
	done
	perl "$TREE/scripts/checkpatch.pl" --no-tree --terse patches/*-{build,manual}.patch >out 2>&1 || true
	assert_match out '^total: '
	assert_no_match out ERROR
	cp -a "$TREE/tools/perf/xtop" patched
	run 0 as_submitter "$IN_TREE" "$TREE"
	assert_eq "$(git -C "$TREE" status --short -uall | grep -E '^.[^?]|xtop' || true)" "" "what the script does otherwise"
	# With their earlier dates, the same files need no new build.
	cp -a patched/. "$TREE/tools/perf/xtop"
}

test_4_perf_does_without_xtop_if_a_library_is_missing() {
	mkdir -p "$OUTPUT"
	printf '%s\n' '#!/bin/sh' 'case $* in *capstone*) exit 1 ;; esac' 'exec /usr/bin/pkg-config "$@"' >pkg-config
	chmod +x pkg-config
	PATH=$PWD:$PATH make_perf "$OUTPUT/perf.o"
	assert_match log "No capstone found, disables 'perf xtop'"
	nm "$OUTPUT/perf.o" >symbols
	assert_match symbols cmd_record
	assert_no_match symbols xtop
}

test_5_builds_a_perf_with_xtop_built_in() {
	make_perf
	PATH=$OUTPUT:$PATH
	run 0 perf help
	assert_match out '^ +xtop +Profile live'
	assert_works "$OUTPUT/xtop/build/plugins"
	# Whatever xtop's object leaves undefined must come from a library, never from a namesake in perf.
	comm -12 <(nm -u -j "$OUTPUT/xtop/build/builtin-xtop.o" | sort -u) \
		<(nm -g -j --defined-only "$OUTPUT/perf" | grep -v '^_' | sort -u) >captured
	assert_no_match captured .
}

test_6_installs_with_perf() {
	make_perf install-tools
	quietly make -C "$TREE/tools/perf/Documentation" O="$OUTPUT" USE_ASCIIDOCTOR=1 prefix="$SHARED/prefix" \
		MAN1_TXT='perf-xtop.txt perf-xtop-top.txt' install-man
	PATH=$SHARED/prefix/bin:$PATH
	[ ! -e "$SHARED/prefix/bin/perf-xtop" ] || fail "the stand-alone program was installed"
	assert_works "$SHARED/prefix/lib/perf-xtop/plugins"
	assert_script_hooks
	run 0 perf xtop --help
	assert_match out '^SHARED OPTIONS'
	at_terminal 'perf xtop top --help'
	assert_match out 'PERF-XTOP-TOP\(1\)'
	assert_match out '--cgroup'
}

# With the flags and the folder of perf's build, so that xtop is not compiled again.
test_7_runs_as_a_kselftest_target() {
	assert_match "$TREE/tools/testing/selftests/Makefile" '^TARGETS \+= perf-xtop$'
	quietly make -C "$TREE/tools/testing/selftests" -j2 TARGETS=perf-xtop run_tests CC="$CCACHE gcc" \
		XTOP_TESTS='unit-base shell-fuzz-cases' XTOP_BUILD="$OUTPUT/xtop/build" \
		CFLAGS="-O0 -g $QUICK_CFLAGS -fno-lto"
	assert_match log '^TAP version 13$'
	assert_match log '^ok 1 selftests: perf-xtop: unit-base$'
	assert_match log '^ok 2 selftests: perf-xtop: shell-fuzz-cases$'
}

run_tests "$@"
