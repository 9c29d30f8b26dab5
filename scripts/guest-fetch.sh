#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Unpacks Debian packages for the test guest, once, and prints where they are.
#
# usage: guest-fetch.sh kernel [SERIES]    the newest cloud kernel, or the newest of, say, 6.1
#        guest-fetch.sh adb                the adb client and adbd, from backports
#        guest-fetch.sh perf               a newer perf, from backports
#        guest-fetch.sh go                 the newest Go of backports, in usr/lib/go-*
#
# apt runs on a private configuration that names this machine's own Debian mirror.
# Nothing is installed, and the system's sources and lists stay as they are.
set -euo pipefail

cache=${GUEST_CACHE:-$(cd "$(dirname "$0")/.." && pwd)/build/guest}
what=${1-} series=${2-}
tree=$cache/$what${series:+-$series}
work=$tree.partial

die() {
	echo "guest-fetch.sh: $*" >&2
	exit 1
}

apt_get() {
	apt-get -c "$work/apt.conf" -qq "$@" >&2
}

# add_source SUITE [LIKE]: adds SUITE, from the mirror that this machine uses for LIKE.
add_source() {
	# shellcheck disable=SC2016
	apt-get indextargets --no-release-info --format '$(RELEASE) $(COMPONENT) $(REPO_URI)' |
		awk -v suite="$1" -v like="${2:-$1}" '$1 == like && $2 == "main" && !found++ {
			print "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]", $3, suite, "main"
		}' >>"$work/sources.list"
}

start_apt() {
	[ -s "$work/sources.list" ] || die "apt has no mirror of Debian '$release' among its sources"
	cat >"$work/apt.conf" <<-END
		Dir::Etc::sourcelist "$work/sources.list";
		Dir::Etc::sourceparts "-";
		Dir::State::lists "$work/lists";
		Dir::State::extended_states "$work/extended_states";
		Dir::Cache "$work";
		Dir::Cache::archives "$work/archives";
		Debug::NoLocking "true";
		Acquire::Languages "none";
		Acquire::Retries "3";
		APT::Sandbox::User "$(id -un)";
		#clear APT::Update;
		#clear DPkg;
	END
	apt_get update --error-on=any
}

download_kernel() {
	local package

	add_source "$release-security"
	start_apt
	package=$(apt-cache -c "$work/apt.conf" pkgnames "linux-image-${series:+$series.}" |
		grep -E '^linux-image-[0-9]+\.[0-9]+\.[0-9].*-cloud-amd64$' | sort -V | tail -n 1) ||
		die "apt offers no cloud kernel${series:+ of the $series series} for amd64"
	(cd "$work/archives" && apt_get download "$package")
}

start_backports() {
	add_source "$release-backports" "$release"
	add_source "$release-security"
	start_apt
}

# download_backports PACKAGE...: with those of their libraries that this machine lacks.
download_backports() {
	start_backports
	apt_get install -y --download-only --reinstall --no-install-recommends \
		"${@/%//$release-backports}"
}

download_adb() {
	download_backports adb adbd
}

download_perf() {
	download_backports linux-perf
}

download_go() {
	local package

	start_backports
	package=$(apt-cache -c "$work/apt.conf" pkgnames golang-1. |
		grep -E '^golang-1\.[0-9]+-go$' | sort -V | tail -n 1) || die "apt offers no Go"
	(cd "$work/archives" && apt_get download "$package" "${package%-go}-src")
}

[[ $what =~ ^(kernel|adb|perf|go)$ ]] || die "usage: guest-fetch.sh kernel [SERIES] | adb | perf | go"
mkdir -p "$cache"
exec 9>"$tree.lock"
flock -w 600 9 || die "gave up waiting for another run to fetch $what"

if [ ! -d "$tree" ]; then
	command -v apt-get >/dev/null || die "the test guest is made of Debian's packages, and there is no apt here"
	release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
	rm -rf "$work"
	trap 'rm -rf "$work"' EXIT
	mkdir -p "$work"/{lists,archives}/partial
	add_source "$release"
	"download_$what"
	for package in "$work"/archives/*.deb; do
		dpkg-deb -x "$package" "$work/tree"
	done
	# Go builds its standard library from the sources there.
	[ "$what" = go ] || rm -rf "$work"/tree/usr/share
	mv "$work/tree" "$tree"
fi
echo "$tree"
