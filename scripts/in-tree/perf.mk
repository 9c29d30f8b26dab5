# SPDX-License-Identifier: GPL-2.0
#
# The part of tools/perf/Makefile.perf that builds, links, installs and cleans xtop.
# xtop's own Makefile does the work, with perf's compiler, DEBUG and EXTRA_CFLAGS.

XTOP_OUTPUT := $(abspath $(OUTPUT)xtop/build)
XTOP_ARGS = -C xtop O=$(XTOP_OUTPUT) KERNEL_SRC=$(abspath $(srctree)) VPATH= prefix='$(prefix)' \
	PKG_CONFIG='$(PKG_CONFIG)' CFLAGS='$(if $(filter-out 0,$(DEBUG)),-O0,-O2) -g $(EXTRA_CFLAGS) -fno-lto'

ifdef XTOP_SUPPORT
CFLAGS += -DHAVE_XTOP_SUPPORT

$(XTOP_OUTPUT)/builtin-xtop.o: FORCE
	$(Q)$(MAKE) $(XTOP_ARGS) for-perf
	$(Q)$(foreach plugin,$(notdir $(wildcard xtop/plugins/dlfilter-*)), \
		$(INSTALL) -CD -t $(OUTPUT)dlfilters $(XTOP_OUTPUT)/plugins/$(plugin).so;)

$(OUTPUT)perf: $(XTOP_OUTPUT)/builtin-xtop.o
$(OUTPUT)perf: private LIBS += $(XTOP_OUTPUT)/builtin-xtop.o @$(XTOP_OUTPUT)/builtin-xtop.libs

install-tools: install-xtop
install-xtop: all
	$(Q)$(MAKE) $(XTOP_ARGS) perfexecdir='$(perfexec_instdir)' install-for-perf
endif

clean:: xtop-clean
xtop-clean:
	$(call QUIET_CLEAN, xtop) $(RM) -r $(XTOP_OUTPUT) $(OUTPUT)dlfilters/dlfilter-xtop.so

.PHONY: install-xtop xtop-clean
