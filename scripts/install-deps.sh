#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Installs the Debian packages that are missing from the given lists in scripts/packages/.
#
# usage: install-deps.sh LIST...    (build, test, bench, fuzz)
set -euo pipefail

lists=$(dirname "$0")/packages
missing=()

if ! command -v dpkg-query >/dev/null; then
	echo "This is not a Debian system: install your distribution's counterparts of $lists/*." >&2
	exit 0
fi
for list in "$@"; do
	while read -r package _; do
		case $package in '' | '#'*) continue ;; esac
		[ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
	done <"$lists/$list"
done
[ ${#missing[@]} -gt 0 ] || exit 0

as_root=(env DEBIAN_FRONTEND=noninteractive)
[ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
# Debian starts a server as it installs it, unless this file forbids that. The tests start their own.
policy=/usr/sbin/policy-rc.d
if [[ ! -e $policy && ! -L $policy ]]; then
	trap '"${as_root[@]}" rm -f $policy' EXIT
	printf '#!/bin/sh\nexit 101\n' | "${as_root[@]}" sh -c "cat >$policy && chmod 755 $policy"
fi
echo "Installing: ${missing[*]}" >&2
"${as_root[@]}" apt-get -qq update >&2
"${as_root[@]}" apt-get -qq install -y --no-install-recommends "${missing[@]}" >/dev/null
