// SPDX-License-Identifier: GPL-2.0
#include "tests/lib/harness.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/profile/annotate-source.h"
#include "util/base/trust.h"

#define STRANGER 54321

TEST(a_secret_is_a_private_file_or_a_pipe)
{
	int fd = open("/tmp", O_TMPFILE | O_RDWR, 0600), ends[2];

	EXPECT_EQ(TRUSTED, trust__secret(fd));
	fchmod(fd, 0644);
	EXPECT_EQ(DISTRUST_READABLE, trust__secret(fd));
	fchmod(fd, 0602);
	EXPECT_EQ(DISTRUST_WRITABLE, trust__secret(fd));
	ASSERT_EQ(0, pipe(ends));
	EXPECT_EQ(TRUSTED, trust__secret(ends[0]));
	if (geteuid())
		SKIP(return, "needs root");
	/* As systemd's credentials look. */
	fchmod(fd, 0440);
	EXPECT_EQ(TRUSTED, trust__secret(fd));
	ASSERT_EQ(0, fchown(fd, STRANGER, STRANGER));
	EXPECT_EQ(DISTRUST_OWNER, trust__secret(fd));
}

static bool is_shown(const char *path, uid_t author)
{
	struct sources sources;
	bool shown;

	sources__init(&sources);
	sources.author = author;
	shown = sources__line(&sources, path, 1);
	sources__exit(&sources);
	return shown;
}

TEST(a_strangers_program_shows_only_source_that_they_can_read)
{
	char folder[] = "/tmp/xtop-trust.XXXXXX", path[64];
	int fd;

	snprintf(path, sizeof(path), "%s/a.c", mkdtemp(folder));
	fd = creat(path, 0600);
	dprintf(fd, "secret\n");
	EXPECT_TRUE(is_shown(path, geteuid()));
	fchmod(fd, 0644);
	EXPECT_FALSE(is_shown(path, STRANGER));
	chmod(folder, 0755);
	EXPECT_TRUE(is_shown(path, STRANGER));
	fchmod(fd, 0600);
	EXPECT_FALSE(is_shown(path, STRANGER));
	unlink(path);
	rmdir(folder);
}

TEST_HARNESS_MAIN
