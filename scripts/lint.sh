#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs the quick linters on the given files. `make lint` calls it, beside the slow ones.
#
# usage: lint.sh FILE...
set -uo pipefail
cd "$(dirname "$0")/.." || exit

files=("$@")
status=0

# check PATTERN COMMAND...: runs the command on the files that match, if there are any.
check() {
	local pattern=$1

	shift
	printf '%s\n' "${files[@]}" | { grep -E "$pattern" || true; } | xargs -r "$@" || status=1
}

scripts/check-includes.sh || status=1
scripts/check-unused.sh || status=1
check '\.[ch]$' clang-format --dry-run -Werror
check '\.(sh|bash)$|^\.ci/run$|/xtop-(record|report)$' shellcheck -x
check '\.py$' flake8 --max-line-length 120
check '^(scripts|plugins)/.*\.py$' mypy --strict
# Only Debian's own node looks for Debian's modules by itself.
check '^util/.*\.js$' env NODE_PATH=/usr/share/nodejs eslint --format unix
# The modules import each other, so tsc takes them all, from tsconfig.json.
check '^util/.*\.js$' sh -c tsc
exit $status
