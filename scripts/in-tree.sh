#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Adds xtop to a Linux tree as a builtin of perf and a kselftest target, or takes it out.
# Running it again brings the tree's copy up to date.
#
# usage: in-tree.sh [--undo] LINUX_TREE
set -euo pipefail

project=$(cd "$(dirname "$0")/.." && pwd -P)
copy=tools/perf/xtop
selftest=tools/testing/selftests/perf-xtop
wrappers=tools/perf/scripts/xtop
entry='PERFORMANCE EVENTS TOOLING XTOP'

die() {
	printf '%s\n' "in-tree.sh: $1" "${@:2}" >&2
	exit 1
}

# Calls `$1 FILE ANCHOR LINE...` for each place where the tree's own files get lines. They go before
# the first line that matches the anchor, a regular expression. Each names xtop, so that it can be found again.
for_each_edit() {
	$1 tools/perf/perf.c '"script",.*cmd_script' \
		'#ifdef HAVE_XTOP_SUPPORT' $'\t{ "xtop",\tcmd_xtop,\t0 },' '#endif /* HAVE_XTOP_SUPPORT */'
	$1 tools/perf/builtin.h '^int cmd_kwork' 'int cmd_xtop(int argc, const char **argv);'
	$1 tools/perf/command-list.txt '^perf-daemon' $'perf-xtop\t\t\tmainporcelain common'
	$1 tools/perf/Makefile.perf '^include Makefile.config' 'include xtop/scripts/in-tree/features.mk'
	$1 tools/perf/Makefile.perf '^FORCE:' 'include xtop/scripts/in-tree/perf.mk'
	$1 tools/testing/selftests/Makefile '^TARGETS [+]= resctrl' 'TARGETS += perf-xtop'
}

check_anchor() {
	grep -qsE -- "$2" "$1" ||
		die "$1 is missing, or has no line like '$2'; nothing was changed" "Use a whole tree of Linux 6.1 or later."
}

add_lines() {
	local number

	number=$(grep -nE -m 1 -- "$2" "$1" | cut -d: -f1)
	printf '%s\n' "${@:3}" | sed -i "$((number - 1))r /dev/stdin" "$1"
}

remove_lines() {
	[ ! -f "$1" ] || sed -i -E '/(\<|_)xtop(\>|_)/Id' "$1"
}

# A tree that has only tools/ has no such file. Whoever adds xtop to a tree maintains it there.
add_maintainer() {
	local name email keeper=($'S:\tOrphan')

	grep -qs '^PERSONALITY HANDLING' MAINTAINERS || return 0
	! { name=$(git config user.name) && email=$(git config user.email); } 2>/dev/null ||
		keeper=($'S:\tMaintained' $'M:\t'"$name <$email>")
	add_lines MAINTAINERS '^PERSONALITY HANDLING' "$entry" "${keeper[@]:1}" \
		$'L:\tlinux-perf-users@vger.kernel.org' "${keeper[0]}" \
		$'F:\t'{'tools/perf/Documentation/perf-xtop*',"$wrappers/","$copy/","$selftest/"} ''
}

remove_edits() {
	for_each_edit remove_lines
	[ ! -f MAINTAINERS ] || sed -i "/^$entry\$/,/^\$/d" MAINTAINERS
}

# A checkout that somebody keeps at that place is theirs: it is neither replaced nor removed.
is_checkout() {
	[ -e $copy/.git ]
}

update_copy() {
	[ ! $copy -ef "$project" ] || return 0
	! is_checkout || die "$copy is a git checkout of its own" "Run $copy/scripts/in-tree.sh, or move it away."
	mkdir -p $copy
	find $copy -mindepth 1 -maxdepth 1 ! -name build -exec rm -r {} +
	# With today's date: a changed file may be older than the object built from its last version.
	"$project/scripts/in-tree/files.sh" | tar -c -C "$project" --mode=go=rX -T - | tar -x --touch --no-same-owner -C $copy
}

# perf's own rules build the pages. What they include stays in the copy.
add_man_pages() {
	local page

	for page in "$copy"/Documentation/perf-xtop*.txt; do
		sed 's|^include::|&../xtop/Documentation/|' "$page" >"tools/perf/Documentation/${page##*/}"
	done
}

add() {
	for_each_edit check_anchor
	update_copy
	rm -f tools/perf/Documentation/perf-xtop*.txt
	add_man_pages
	mkdir -p $selftest $wrappers
	cp $copy/scripts/in-tree/selftest.mk $selftest/Makefile
	echo timeout=900 >$selftest/settings
	printf '%s\n' /build/ '/unit-*' '/shell-*' >$selftest/.gitignore
	ln -sfn ../../xtop/scripts/perf-script $wrappers/bin
	remove_edits
	for_each_edit add_lines
	add_maintainer
	echo "Added xtop. Build it with: make -C $PWD/tools/perf"
}

undo() {
	remove_edits
	rm -rf $selftest $wrappers tools/perf/Documentation/perf-xtop* tools/perf/dlfilters/dlfilter-xtop.so
	is_checkout || rm -rf $copy
	echo "Removed xtop from $PWD"
}

action=add
if [ "${1-}" = --undo ]; then
	action=undo
	shift
fi
if [ $# != 1 ] || [[ $1 = -* ]]; then
	echo "usage: in-tree.sh [--undo] LINUX_TREE" >&2
	exit 129
fi
[ -f "$1/tools/perf/perf.c" ] || die "$1 has no tools/perf" "Name the top of a Linux tree, 6.1 or later."
cd "$1"
[[ ! -e $copy || -f $copy/scripts/in-tree/perf.mk ]] || die "$copy is not a copy of xtop" "Move it away."
$action
