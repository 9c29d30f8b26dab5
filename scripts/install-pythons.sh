#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Installs from conda-forge what the tests and benchmarks of Python frames use beside Debian's
# interpreter, each in a folder of DIR. They find it through XTOP_PYTHONS=DIR. It needs micromamba.
#
# usage: install-pythons.sh DIR [NAME...]    (3.9 to 3.14, 3.14t and py-spy; by default what the tests use)
set -euo pipefail

dir=$(realpath -m "$1")
shift
[ $# -gt 0 ] || set -- 3.9 3.10 3.12 3.13 3.14 3.14t
for name in "$@"; do
	case $name in
	3.*t) package=python-freethreading=${name%t} ;;
	3.*) package=python=$name ;;
	*) package=$name ;;
	esac
	[ -d "$dir/$name/bin" ] || micromamba create -q -y -p "$dir/$name" -c conda-forge "$package"
done
