# SPDX-License-Identifier: GPL-2.0
#
#   make              build/perf-xtop and its plugins
#   make install      with prefix=DIR and DESTDIR=DIR; also uninstall, deb, dist and man
#   make patches      xtop as a series of patches for Linux, in build/patches
#   make test         the tests, against this one build (T=PATTERN picks some)
#   make lint         formatting, linters, include directions and unused functions
#   make bench        speed and memory beside the peers (B=PATTERN picks some)
#   make fuzz         the fuzz targets, under libFuzzer (F=NAME picks one, T=SECONDS for each)
#
#   KERNEL_SRC=DIR    the kernel tree whose tools/lib to use (default: Debian's linux-source)
#   SANITIZE=asan     AddressSanitizer and UBSan, in build/asan; tsan likewise
#   O=DIR             where to build
#   CROSS_COMPILE=... the prefix of a cross compiler, such as aarch64-linux-gnu-
#   WERROR=0          let warnings pass
#   V=1               show commands

VERSION := 0.1.0
O ?= build$(if $(SANITIZE),/$(SANITIZE))
WERROR ?= 1
PKG_CONFIG ?= $(CROSS_COMPILE)pkg-config
prefix ?= /usr/local

ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
endif
ifeq ($(origin AR),default)
AR := $(CROSS_COMPILE)ar
endif

Q := $(if $(V),,@)
say = $(if $(V),,@printf '  %-6s %s\n' $1 '$(patsubst $(O)/%,%,$@)';) mkdir -p $(@D)

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-builtin-rules

# As in perf, the build is parallel unless told otherwise. `make clean all` must keep its order.
ifneq ($(filter clean,$(MAKECMDGOALS)),)
.NOTPARALLEL:
else ifeq ($(MAKELEVEL)$(filter -j%,$(MAKEFLAGS)),0)
MAKEFLAGS += -j$(shell nproc)
endif

include scripts/make/kernel.mk

PACKAGES := libelf libdw libtraceevent libtracefs ncursesw capstone libmicrohttpd yajl zlib libzstd liblzma

SANITIZE_asan := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
SANITIZE_tsan := -fsanitize=thread

CFLAGS ?= $(if $(SANITIZE),-O1 -g1,-O2 -g)
BASE_CFLAGS := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -pthread -fPIC -fvisibility=hidden \
	-fno-strict-aliasing $(SANITIZE_$(SANITIZE)) $(KERNEL_INCLUDES)
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wformat-security $(if $(filter 1,$(WERROR)),-Werror)
PACKAGE_CFLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --silence-errors --cflags-only-I $(PACKAGES)))
XTOP_CFLAGS := $(BASE_CFLAGS) $(WARNINGS) -I. $(PACKAGE_CFLAGS) -DXTOP_VERSION='"$(VERSION)"'
XTOP_LDFLAGS := -pthread -Wl,--as-needed $(SANITIZE_$(SANITIZE))
XTOP_LIBS := $(shell $(PKG_CONFIG) --silence-errors --libs $(PACKAGES)) -liberty -ldl -lm

objects = $(patsubst %.c,$(O)/%.o,$(sort $(wildcard $1)))

UTIL_OBJS := $(call objects,util/*/*.c util/*/*/*.c)
BUILTIN_OBJS := $(call objects,builtin/*.c)
PLUGINS := $(patsubst plugins/%/,$(O)/plugins/%.so,$(wildcard plugins/*/))
LIB := $(O)/libxtop.a

LINK = $(CC) $(CFLAGS) $(XTOP_LDFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(XTOP_LIBS)

.PHONY: all clean FORCE
all: $(O)/perf-xtop $(PLUGINS)

$(O)/perf-xtop: $(BUILTIN_OBJS) $(LIB)
	$(call say,LINK)
	$(Q)$(LINK)

$(LIB): $(UTIL_OBJS) $(KERNEL_OBJS)
	$(call say,AR)
	$(Q)$(RM) $@ && $(AR) rcsT $@ $^

# A plugin is every source file in its folder, and whatever of util/ they use.
.SECONDEXPANSION:
$(O)/plugins/%.so: $$(call objects,plugins/$$*/*.c) $(LIB)
	$(call say,LINK)
	$(Q)$(LINK) -shared -Wl,--exclude-libs,ALL $(if $(SANITIZE),,-z defs)

$(O)/%.o: %.c $(O)/flags | $(KERNEL_READY)
	$(call say,CC)
	$(Q)$(CC) $(XTOP_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# Changes when the compiler or its flags do, and so rebuilds everything.
FLAGS := $(subst ',,$(CC) $(XTOP_CFLAGS) $(CPPFLAGS) $(CFLAGS))
$(O)/flags: FORCE
	@$(PKG_CONFIG) --print-errors --exists $(PACKAGES) || \
		{ echo 'Install the missing libraries with: scripts/install-deps.sh build' >&2; exit 1; }
	@mkdir -p $(@D) && echo '$(FLAGS)' | cmp -s - $@ || echo '$(FLAGS)' >$@

clean:
	$(RM) -r $(O)

include $(filter-out %/kernel.mk,$(wildcard scripts/make/*.mk))
-include $(wildcard $(addprefix $(O)/,builtin/*.d util/*/*.d util/*/*/*.d plugins/*/*.d tests/*/*.d))
