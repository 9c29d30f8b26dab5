# SPDX-License-Identifier: GPL-2.0
#
# The names of the syscalls of the machine that is built for, from its own headers.

$(O)/syscall-names.c: scripts/syscall-names.sh $(O)/flags
	$(call say,GEN)
	$(Q)$< $(CC) >$@.tmp && mv $@.tmp $@

$(O)/syscall-names.o: $(O)/syscall-names.c
	$(call say,CC)
	$(Q)$(CC) -fPIC -fvisibility=hidden $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(LIB): $(O)/syscall-names.o
