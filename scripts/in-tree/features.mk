# SPDX-License-Identifier: GPL-2.0
#
# The part of tools/perf/Makefile.perf that decides whether xtop is built. NO_XTOP=1 leaves it out.

ifndef NO_XTOP
  XTOP_MISSING := $(shell MAKEFLAGS= $(MAKE) -s --no-print-directory -C xtop O=build KERNEL_SRC=$(abspath $(srctree)) \
	CC='$(CC)' PKG_CONFIG='$(PKG_CONFIG)' print-missing)
  ifeq ($(XTOP_MISSING),)
    XTOP_SUPPORT := y
    # perf 6.1 would link its own old libtraceevent, under the names of the system's that xtop needs.
    LIBTRACEEVENT_DYNAMIC := 1
  else
    $(warning No $(XTOP_MISSING) found, disables 'perf xtop'. Please install the packages in tools/perf/xtop/scripts/packages/build)
  endif
endif
