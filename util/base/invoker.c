// SPDX-License-Identifier: GPL-2.0
#include "util/base/invoker.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

static bool id_from(const char *variable, unsigned int *id)
{
	const char *text = secure_getenv(variable);
	unsigned long long value;
	char *end;

	if (!text || !isdigit((unsigned char)*text))
		return false;
	value = strtoull(text, &end, 10);
	*id = value;
	return !*end && value < (uid_t)-1;
}

struct invoker invoker__get(void)
{
	struct invoker sudo;

	/* "sudo -u USER" sets these too, but only root acts for someone else. */
	if (geteuid() == 0 && id_from("SUDO_UID", &sudo.uid) && id_from("SUDO_GID", &sudo.gid))
		return sudo;
	return (struct invoker){ geteuid(), getegid() };
}

bool invoker__trusts(uid_t uid)
{
	return uid == 0 || uid == geteuid() || uid == invoker__get().uid;
}
