#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
set -eu

printf '\xef\xbb\xbf# note\r\nmain;f() [with T = int; U = char];read_[k] 12\r\n\r\nLa/B;::c;d()La/B;;e 1.5e-3\rcut;' >"$1/names"
printf '[unknown];a 1 2\nb\t3 4\n' | iconv -t UTF-16 >"$1/utf16"
printf 'a;b 18446744073709551615\n' | gzip >"$1/gzipped"
