// SPDX-License-Identifier: GPL-2.0
#include "util/symbol/x86-code.h"

#include <endian.h>
#include <string.h>

#define CALL_REL32 0xe8
#define CALL_REL32_SIZE 5
/* It is a call if the middle bits of the next byte are 2. */
#define GROUP_5 0xff
#define PUSH_RBP 0x55
#define ENDBR64 "\xf3\x0f\x1e\xfa"
#define SUB_RSP_IMM8 "\x48\x83\xec"
#define SUB_RSP_IMM32 "\x48\x81\xec"

static s32 immediate(const u8 *code)
{
	u32 value;

	memcpy(&value, code, sizeof(value));
	return le32toh(value);
}

bool x86_code__ends_in_call(const u8 *code, u64 end, u64 *target)
{
	const u8 *direct = code + X86_CALL_MAX - CALL_REL32_SIZE;

	*target = 0;
	if (*direct == CALL_REL32) {
		*target = end + immediate(direct + 1);
		return true;
	}
	for (int i = 0; i < X86_CALL_MAX - 1; i++)
		if (code[i] == GROUP_5 && (code[i + 1] >> 3 & 7) == 2)
			return true;
	return false;
}

bool x86_code__sets_frame_pointer(const u8 *code)
{
	return code[memcmp(code, ENDBR64, 4) ? 0 : 4] == PUSH_RBP;
}

/* With -fstack-clash-protection a large frame is made in steps. */
u64 x86_code__locals_size(const u8 *code, size_t size)
{
	u64 sum = 0;

	for (size_t i = 0; i + 4 <= size; i++) {
		if (!memcmp(code + i, SUB_RSP_IMM8, 3))
			sum += code[i + 3];
		else if (i + 7 <= size && !memcmp(code + i, SUB_RSP_IMM32, 3))
			sum += immediate(code + i + 3);
	}
	return sum;
}
