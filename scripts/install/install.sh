#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Puts the built files in their places, or removes them, by one list. `make install`
# and `make uninstall` call it, with the folders in the environment.
#
# usage: install.sh add|remove PART...    (program, support)
# shellcheck disable=SC2154,SC2153
set -euo pipefail
shopt -s nullglob
umask 022

# add_file MODE SOURCE TARGET
add_file() {
	install -D -m "$1" "$2" "$DESTDIR$3"
}

# add_link EXISTING TARGET: relative, so that the installed tree can be moved.
add_link() {
	mkdir -p "$DESTDIR${2%/*}"
	ln -sfnr "$DESTDIR$1" "$DESTDIR$2"
}

remove_file() {
	rm -f "$DESTDIR$3"
}

remove_link() {
	rm -f "$DESTDIR$2"
}

# Only those that are ours alone, and only if nobody has put anything else there.
remove_folders() {
	local folder

	for folder in "$plugindir" "$prefix/lib/perf-xtop" "$includedir/perf-xtop" "$perfexecdir"/scripts/xtop{/bin,}; do
		[ ! -d "$DESTDIR$folder" ] || rmdir --ignore-fail-on-non-empty "$DESTDIR$folder"
	done
}

pkg_config_file() {
	cat <<-END
		prefix=${prefix// /\\ }
		includedir=${includedir// /\\ }
		plugindir=${plugindir// /\\ }

		Name: perf-xtop
		Description: The plugin interface of perf xtop
		Version: $VERSION
		Cflags: -I\${includedir}/perf-xtop
	END
}

# What a perf with xtop built in has no use for.
program() {
	local page unit

	unit=$(<scripts/install/perf-xtop.service)
	"${action}_file" 755 "$O/perf-xtop" "$bindir/perf-xtop"
	"${action}_file" 644 /dev/stdin "$unitdir/perf-xtop.service" <<<"${unit/@bindir@/"$bindir"}"
	for page in $MAN_PAGES; do
		"${action}_file" 644 "$page" "$mandir/man1/${page##*/}"
	done
}

support() {
	local file name completion=$datadir/bash-completion/completions/perf-xtop

	for file in $PLUGINS; do
		name=${file##*/}
		"${action}_file" 644 "$file" "$plugindir/$name"
		[[ $name != dlfilter-* ]] || "${action}_link" "$plugindir/$name" "$perfexecdir/dlfilters/$name"
	done
	for file in scripts/perf-script/*; do
		"${action}_file" 755 "$file" "$perfexecdir/scripts/xtop/bin/${file##*/}"
	done
	"${action}_file" 644 util/plugin/xtop-plugin.h "$includedir/perf-xtop/xtop-plugin.h"
	"${action}_file" 644 /dev/stdin "$pkgconfigdir/perf-xtop.pc" <<<"$(pkg_config_file)"
	"${action}_file" 644 scripts/install/completion.bash "$completion"
	# bash-completion loads a file on demand only for the command that it is named after.
	"${action}_link" "$completion" "$sysconfdir/bash_completion.d/perf-xtop"
}

if [[ $prefix != /* && -n $prefix ]]; then
	echo "prefix=$prefix is not an absolute path. Try: prefix=$(realpath -m "${prefix/#\~/$HOME}")" >&2
	exit 1
fi
action=$1
for part in "${@:2}"; do
	$part
done
if [ "$action" = remove ]; then
	remove_folders
elif [[ -z $DESTDIR && $2 = program && $(perf --exec-path 2>/dev/null) != "$perfexecdir" ]]; then
	echo "For 'perf script' to find xtop's hooks, set PERF_EXEC_PATH=$perfexecdir"
fi
