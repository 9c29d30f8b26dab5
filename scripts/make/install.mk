# SPDX-License-Identifier: GPL-2.0
#
# Installing and packaging. Documentation/installing.md describes the variables.

bindir ?= $(prefix)/bin
includedir ?= $(prefix)/include
datadir ?= $(prefix)/share
mandir ?= $(datadir)/man
pkgconfigdir ?= $(prefix)/lib/pkgconfig
unitdir ?= $(prefix)/lib/systemd/system
sysconfdir ?= $(if $(filter /usr /usr/,$(prefix)),,$(prefix))/etc

# perf script looks in perf's own folder alone. Only a system-wide install may leave its prefix for that.
PERF_FOLDER = $(shell env -u PERF_EXEC_PATH perf --exec-path 2>/dev/null)
PERF_FOLDERS_ALLOWED = $(if $(filter /usr /usr/local,$(prefix:/=)),/%,$(prefix:/=)/%)
perfexecdir ?= $(or $(filter $(PERF_FOLDERS_ALLOWED),$(PERF_FOLDER)),$(prefix)/libexec/perf-core)

INSTALL_VARIABLES := DESTDIR prefix bindir includedir datadir mandir pkgconfigdir sysconfdir perfexecdir plugindir \
	unitdir O VERSION PLUGINS MAN_PAGES
INSTALLER = $(foreach name,$(INSTALL_VARIABLES),$(name)='$(subst ','\'',$($(name)))') scripts/install/install.sh

.PHONY: install install-for-perf uninstall deb dist
install: all man
	$(Q)$(INSTALLER) add program support

install-for-perf: $(PLUGINS)
	$(Q)$(INSTALLER) add support

uninstall:
	$(Q)$(INSTALLER) remove program support

# The folders are spelled out because the package is for Debian's perf, whichever one is on PATH.
deb: all man
	$(Q)$(RM) -r $(O)/deb
	$(Q)$(MAKE) --no-print-directory -s install DESTDIR=$(abspath $(O))/deb/debian/perf-xtop prefix=/usr \
		perfexecdir=/usr/lib/perf-core
	$(Q)CC='$(CC)' STRIP=$(CROSS_COMPILE)strip scripts/install/deb.sh $(O)/deb $(VERSION) $(O)

dist: $(O)/perf-xtop-$(VERSION).tar.gz
$(O)/perf-xtop-$(VERSION).tar.gz: FORCE
	$(call say,TAR)
	$(Q)scripts/source-files.sh --tracked --gzip --transform='s,^,perf-xtop-$(VERSION)/,S' \
		--mtime=@$${SOURCE_DATE_EPOCH:-$$(git log -1 --format=%ct 2>/dev/null || date +%s)} >$@
