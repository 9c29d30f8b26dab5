# SPDX-License-Identifier: GPL-2.0
#
# What scripts/in-tree/perf.mk asks for: xtop as one object for perf to link.

OBJCOPY ?= $(CROSS_COMPILE)objcopy

# Many of our names are also perf's, so all but the entry point are made local. The
# libraries that perf must add are listed in a file beside the object.
$(O)/builtin-xtop.o: $(filter-out %/main.o,$(BUILTIN_OBJS)) $(LIB)
	$(call say,LD)
	$(Q)$(CC) -r -nostdlib -o $@ -Wl,--whole-archive $^ -Wl,--no-whole-archive -liberty
	$(Q)$(OBJCOPY) --keep-global-symbol=cmd_xtop $@
	$(Q)echo '-Wl,--as-needed $(XTOP_LIBS)' >$(@:.o=.libs)

# The libraries that cannot be found. Two have no file for pkg-config on every distribution.
print-missing:
	@for package in $(PACKAGES); do $(PKG_CONFIG) --exists $$package || echo $$package; done
	@for header in libiberty/demangle.h elfutils/debuginfod.h; do \
		$(CC) -E -include $$header -x c /dev/null >/dev/null 2>&1 || echo $$header; done

.PHONY: for-perf print-missing
for-perf: $(O)/builtin-xtop.o $(PLUGINS)
