#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Prints C source that holds text files as strings: page.css becomes asset_page_css.
#
# usage: embed.sh FILE...
set -eu

for file in "$@"; do
	bytes=$(od -An -v -to1 "$file")
	printf 'const char asset_%s[] =\n' "$(basename "$file" | tr .- __)"
	printf '%s\n' "$bytes" | sed -e 's/ /\\/g' -e 's/.*/"&"/'
	echo ';'
done
