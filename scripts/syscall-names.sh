#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Prints C source for own_syscall_names[] of util/base/syscall-names.h.
# usage: syscall-names.sh COMPILER...
set -e

macros=$(echo '#include <asm/unistd.h>' | "$@" -dM -E -)
echo '#include <asm/unistd.h>'
echo 'const char *const own_syscall_names[512] = {'
echo "$macros" | sed -nE '/__NR_(syscalls|arch_specific_syscall) /d
	s/^#define __NR_([a-z0-9_]+) .*/#if __NR_\1 < 512\n[__NR_\1] = "\1",\n#endif/p'
echo '};'
