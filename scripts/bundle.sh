#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Joins a JavaScript module and all that it imports into one script, since a page loads no other file.
# Each module keeps its own scope. Imports must take one line each and form no cycle, and exports must
# be declarations: `import { a, b } from './c.js';` and `export function`, `const` or `class`.
#
# usage: bundle.sh MODULE
set -euo pipefail

declare -A seen

bundle() {
	local name=${1##*/} path

	[ -z "${seen[$name]-}" ] || return 0
	seen[$name]=1
	while read -r path; do
		bundle "${1%/*}/$path"
	done < <(sed -n "s/^import .* from '\(.*\)';\$/\1/p" "$1")
	echo "modules['$name'] = (() => {"
	sed -E -e "s|^import (.*) from '.*/(.*)';\$|const \1 = modules['\2'];|" -e 's/^export //' "$1"
	echo "return { $(sed -nE 's/^export (async )?(function|const|class) (\w+).*/\3,/p' "$1" | tr '\n' ' ')};"
	echo '})();'
}

echo "'use strict';"
echo 'const modules = {};'
bundle "$1"
