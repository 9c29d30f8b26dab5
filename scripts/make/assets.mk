# SPDX-License-Identifier: GPL-2.0
#
# The styles and scripts of the web pages. They become C, so any compiler for any target takes them.

$(O)/web/saved.js: util/output/web/saved.js
$(O)/web/served.js: util/http/web/served.js
$(O)/web/saved.js $(O)/web/served.js: scripts/bundle.sh $(wildcard util/*/web/*.js)
	$(call say,GEN)
	$(Q)$< $(filter %/$(@F),$^) >$@

$(O)/assets.c: scripts/embed.sh $(sort $(wildcard util/*/web/*.css util/*/web/*.html)) \
		$(O)/web/saved.js $(O)/web/served.js
	$(call say,GEN)
	$(Q)$^ >$@

$(O)/assets.o: $(O)/assets.c $(O)/flags
	$(call say,CC)
	$(Q)$(CC) $(BASE_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(LIB): $(O)/assets.o
