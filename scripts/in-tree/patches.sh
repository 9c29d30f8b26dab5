#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Writes what in-tree.sh does as a series of patches, from the lowest layer up. perf builds
# after each. The author is the one in your git configuration.
#
# usage: patches.sh FOLDER [LINUX_TREE]
#
# The tree is only read. Without one, Debian's linux-source is used.
set -euo pipefail

project=$(cd "$(dirname "$0")/../.." && pwd -P)
folder=$(realpath -m "$1")
xtop=tools/perf/xtop
edited=(MAINTAINERS tools/perf/{perf.c,builtin.h,command-list.txt,Makefile.perf} tools/testing/selftests/Makefile)

if ! name=$(git -C "$project" config user.name) || ! email=$(git -C "$project" config user.email); then
	echo "patches.sh: git does not know who you are" >&2
	echo "Set user.name and user.email with git config." >&2
	exit 1
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# commit SUBJECT BODY PATH...
commit() {
	git add -f -- "${@:3}"
	git commit -qs -m "$1" -m "$(fmt -w 72 <<<"$2")"
}

# Prints each layer of util/ and what it holds. The table lists a layer after those that it includes.
layers() {
	# shellcheck disable=SC2016
	sed -n 's/^| \(`util\/[^|]*\) | \([^|]*\) |.*/\1|\2/p' "$project/Documentation/architecture.md" | tr -d '`'
}

tree=${2:-$work/debian}
[ $# = 2 ] || "$project/scripts/unpack-kernel.sh" "$tree" "" "${edited[@]}"
mkdir -p "$work/linux/tools/perf/Documentation"
tar -c -C "$tree" "${edited[@]}" | tar -x -C "$work/linux"
cd "$work/linux"
if grep -q xtop tools/perf/Makefile.perf; then
	echo "patches.sh: $tree has xtop already" >&2
	echo "Take it out with: scripts/in-tree.sh --undo $tree" >&2
	exit 1
fi

# The user's hooks, signing and format settings are not for this repository.
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_SYSTEM=/dev/null
git init -q
git config user.name "$name"
git config user.email "$email"
commit Linux "The files that xtop edits." .
base=$(git rev-parse HEAD)
"$project/scripts/in-tree.sh" . >/dev/null

commit "perf xtop: Add the build" \
	"perf xtop says where a program's time goes, on CPU and off it, and names the code behind a stall. It has a
Makefile of its own and is linked as one object, since many of its names are also perf's. If one of its libraries
is missing, perf is built without it." \
	MAINTAINERS tools/perf/Makefile.perf $xtop/Makefile $xtop/scripts/{make,in-tree/{perf,features}.mk} \
	$xtop/scripts/{bundle.sh,embed.sh,syscall-names.sh,packages/build,install} $xtop/Documentation/architecture.md
while IFS='|' read -r paths holds; do
	for path in ${paths//,/}; do
		commit "perf xtop: Add $path" \
			"This layer holds: $holds. It includes only the layers before it; see Documentation/architecture.md." \
			"$xtop/$path"
	done
done < <(layers)
commit "perf xtop: Add the sorted-raw plugin" \
	"It reads the raw ftrace events of all CPUs, oldest first, from an instance or a trace.dat." \
	$xtop/plugins/sorted-raw
commit "perf xtop: Add the commands" \
	"Each command is one file, which has its options, messages and exit statuses. perf calls them as 'perf xtop'." \
	$xtop/builtin tools/perf/{perf.c,builtin.h}
commit "perf xtop: Add the hooks for perf script" \
	"A dlfilter and a pair of scripts give xtop's summaries and profiles inside perf script." \
	$xtop/plugins $xtop/scripts/perf-script tools/perf/scripts
commit "perf xtop: Add the manual" \
	"There is a man page for each command, and a guide by symptom." \
	$xtop/Documentation tools/perf/{Documentation,command-list.txt}
commit "selftests: Add the tests of perf xtop" \
	"The unit tests use the kselftest harness, and the shell tests run the commands as users do." .

mkdir -p "$folder"
rm -f "$folder"/*.patch
# With one line of context, the same series applies to every kernel from 6.1 to 6.12.
git format-patch -q -U1 --no-signature -o "$folder" "$base"
echo "Wrote $(git rev-list --count "$base"..) patches to $folder. Apply them with: git am $folder/*.patch"
