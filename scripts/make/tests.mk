# SPDX-License-Identifier: GPL-2.0
#
# Test programs, the programs that tests and benchmarks run, and the checks.

UNIT_TESTS := $(patsubst %.c,$(O)/%,$(wildcard tests/unit/*.c))
TEST_LIB := $(O)/tests/libtest.a
# Generators and benchmark drivers, which may use util/ and tests/lib/.
TEST_TOOLS := $(patsubst %.c,$(O)/%,$(wildcard tests/tools/*.c))
# Programs to be profiled: never sanitized, and built with frame pointers.
WORKLOADS := $(patsubst %.c,$(O)/%,$(wildcard tests/workloads/*.c))
WORKLOAD_CFLAGS := -O2 -g -Wall -Wextra -pthread

TEST_CFLAGS := -isystem $(KERNEL)/tools/testing/selftests -Wno-unused-parameter -Wno-shadow \
	-Wno-missing-prototypes -Wno-sign-compare -Wno-missing-field-initializers
$(O)/tests/unit/%.o: XTOP_CFLAGS += $(TEST_CFLAGS)

$(TEST_LIB): $(call objects,tests/lib/*.c)
	$(call say,AR)
	$(Q)$(RM) $@ && $(AR) rcsT $@ $^

$(UNIT_TESTS) $(TEST_TOOLS): %: %.o $(TEST_LIB) $(LIB)
	$(call say,LINK)
	$(Q)$(LINK)

ifeq ($(SANITIZE),tsan)
$(O)/perf-xtop: $(O)/tests/lib/tsan-signals.o
endif

$(WORKLOADS): $(O)/%: %.c
	$(call say,CC)
	$(Q)$(CC) $(WORKLOAD_CFLAGS) -fno-omit-frame-pointer -o $@ $<

# NAME-nofp is NAME as distributions build it, without frame pointers.
$(O)/tests/workloads/%-nofp: tests/workloads/%.c
	$(call say,CC)
	$(Q)$(CC) $(WORKLOAD_CFLAGS) -fomit-frame-pointer -o $@ $<

.PHONY: test-tools test-programs test bench format print-cflags
test-tools: all $(TEST_TOOLS) $(WORKLOADS) $(O)/tests/workloads/stacks-nofp
test-programs: test-tools $(UNIT_TESTS)

test: test-programs
	$(Q)tests/run.sh --only '$(T)' any=$(O)

bench: test-tools
	$(Q)XTOP_BUILD=$(O) tests/bench/run.sh '$(B)'

format:
	$(Q)git ls-files -co --exclude-standard '*.[ch]' ':!tests/released' | xargs clang-format -i
