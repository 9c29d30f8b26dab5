#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# scripts/check-includes.sh and check-unused.sh, on small trees of their own.

# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"

# check STATUS FILE LINE: checks a tree that has just this line in this file.
check() {
	rm -rf tree
	mkdir -p tree/{util,builtin,plugins} "tree/${2%/*}"
	echo "$3" >"tree/$2"
	run "$1" "$ROOT/scripts/check-includes.sh" tree
}

test_includes_along_the_arrows_pass() {
	check 0 util/base/a.c '#include "util/base/b.h"'
	check 0 util/session/history/a.c '#include "util/symbol/b.h"'
	check 0 builtin/a.c '#include "util/ui/b.h"'
	assert_no_match out .
}

test_a_wrong_include_fails_and_is_named() {
	local file included

	while read -r file included; do
		check 1 "$file" "#include $included"
		assert_match out "^$file:1:"
	done <<-'EOF'
		util/base/a.h "util/event/b.h"
		util/go/reader/a.c "util/chrome/b.h"
		util/ui/a.c "util/http/b.h"
		util/unlisted/a.c "util/base/b.h"
		util/base/a.c "../ui/b.h"
		util/base/a.c <util/ui/b.h>
		util/ui/a.c "builtin/b.h"
		plugins/one/a.c "builtin/b.h"
		builtin/a.c "tests/lib/b.h"
	EOF
}

test_only_builtin_prints_errors_and_exits() {
	check 1 util/base/a.c 'fprintf(stderr, "no");'
	check 1 util/base/a.c $'\texit(1);'
	check 0 builtin/a.c $'\texit(1);'
	assert_no_match out .
}

test_a_function_that_only_tests_or_comments_name_is_unused() {
	mkdir -p tree/{util,builtin,plugins,tests}
	printf 'int a__used(void);\n/* Unlike a__idle(). */\nint a__idle(void);\n' >tree/util/a.h
	printf 'int a__idle(void)\n{\n\treturn a__used();\n}\n' >tree/util/a.c
	printf '\ta__idle();\n' >tree/tests/a.c
	run 1 "$ROOT/scripts/check-unused.sh" tree
	assert_eq "$(cat out)" 'util/a.h: nothing in the product uses a__idle()'
	cp tree/tests/a.c tree/builtin
	run 0 "$ROOT/scripts/check-unused.sh" tree
}

run_tests "$@"
