# SPDX-License-Identifier: GPL-2.0
#
#   make lint [FILES=...]    the linters, on these files or on all; -k goes on after a finding
#
# The slow ones, clang-tidy and checkpatch, leave stamps in $(O)/lint and look only at what has changed.

# tests/released/ holds copies that must stay as they are.
LINT_FILES = $(filter-out tests/released/%,$(or $(FILES),$(sort $(shell find builtin util plugins tests scripts Documentation .ci -type f))))

ifneq ($(filter lint,$(MAKECMDGOALS)),)
TIDY_STAMPS := $(patsubst %.c,$(O)/lint/%.tidy,$(filter %.c,$(LINT_FILES)))

.PHONY: lint lint-quick
lint: lint-quick $(O)/lint/checkpatch $(TIDY_STAMPS)

lint-quick:
	$(Q)scripts/lint.sh $(LINT_FILES)

# One stamp for all, as checkpatch is slow to start. A run on some files says nothing of the rest.
$(O)/lint/checkpatch: $(filter %.c %.h,$(LINT_FILES)) | $(KERNEL_READY)
	$(Q)echo $? | CHECKPATCH=$(KERNEL)/scripts/checkpatch.pl xargs -r -n 50 scripts/checkpatch.sh
	$(Q)$(if $(FILES),,mkdir -p $(@D) && touch $@)

$(TIDY_STAMPS): $(O)/lint/%.tidy: %.c .clang-tidy tests/unit/.clang-tidy $(O)/flags | $(KERNEL_READY)
	$(call say,TIDY)
	$(Q)$(CC) $(XTOP_CFLAGS) $(TEST_CFLAGS) -MM -MP -MT $@ -MF $@.d $<
	$(Q)clang-tidy --quiet $< -- $(XTOP_CFLAGS) $(TEST_CFLAGS) -fno-caret-diagnostics
	$(Q)touch $@

-include $(wildcard $(TIDY_STAMPS:=.d))
endif
