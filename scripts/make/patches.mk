# SPDX-License-Identifier: GPL-2.0
#
#   make patches    xtop as a series of patches for Linux, in $(O)/patches

.PHONY: patches
patches:
	$(Q)scripts/in-tree/patches.sh $(O)/patches $(KERNEL_SRC)
