# SPDX-License-Identifier: GPL-2.0
#
# The styles and scripts of the web pages. They become C, so any compiler for any target takes them.

# Early in the series of `make patches`, a page's folder is not there yet.
PAGE_SCRIPTS := $(addprefix $(O)/web/,$(notdir $(wildcard util/output/web/saved.js util/http/web/served.js)))

$(PAGE_SCRIPTS): scripts/bundle.sh $(wildcard util/*/web/*.js)
	$(call say,GEN)
	$(Q)$< $(filter %/$(@F),$^) >$@

$(O)/assets.c: scripts/embed.sh $(sort $(wildcard util/*/web/*.css util/*/web/*.html)) $(PAGE_SCRIPTS)
	$(call say,GEN)
	$(Q)$^ >$@

$(O)/assets.o: $(O)/assets.c $(O)/flags
	$(call say,CC)
	$(Q)$(CC) $(BASE_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(LIB): $(O)/assets.o
