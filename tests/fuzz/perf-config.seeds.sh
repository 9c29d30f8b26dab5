#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
set -eu

printf '# a comment\n[report]\n\tsort_order = "+cpu, overhead",kmem:kmalloc.ptr/raw ; another\n\tchildren\n' >"$1/plain"
printf '\xef\xbb\xbf[a "b"]\r\nc = \\t\\"\r\n[Report] sort_order = sym,\\\r\n dso' >"$1/windows"
