// SPDX-License-Identifier: GPL-2.0
#include "tests/lib/harness.h"

#include <unistd.h>

#include "util/base/clock.h"
#include "util/base/fd.h"
#include "util/http/clients.h"
#include "util/http/peer.h"

static struct listener resolve(const char *host, const char *port)
{
	struct listener listener = {};
	struct endpoint endpoint;
	struct error err;

	snprintf(endpoint.host, sizeof(endpoint.host), "%s", host);
	snprintf(endpoint.port, sizeof(endpoint.port), "%s", port);
	listener__resolve(&listener, &endpoint, &err);
	return listener;
}

FIXTURE(peer)
{
	struct listener listener;
	struct sockaddr_storage from;
	int listening, client, accepted;
};

FIXTURE_VARIANT(peer)
{
	const char *listen, *connect;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(peer, v4) { "127.0.0.1", "127.0.0.1" };
FIXTURE_VARIANT_ADD(peer, another_v4) { "127.9.9.9", "127.9.9.9" };
FIXTURE_VARIANT_ADD(peer, v6) { "::1", "::1" };
FIXTURE_VARIANT_ADD(peer, mapped) { "127.0.0.1", "::ffff:127.0.0.1" };
/* clang-format on */

FIXTURE_SETUP(peer)
{
	socklen_t size = sizeof(self->from);
	struct listener to;
	struct error err;

	self->listener = resolve(variant->listen, "0");
	self->listening = listener__listen(&self->listener, &err);
	ASSERT_GE(self->listening, 0);
	ASSERT_EQ(0, peer__probe(&self->listener, &err));
	to = resolve(variant->connect, strrchr(self->listener.url, ':') + 1);
	self->client = socket(to.address.ss_family, SOCK_STREAM, 0);
	ASSERT_EQ(0, connect(self->client, (struct sockaddr *)&to.address, to.size));
	fd__poll_until(&(struct pollfd){ self->listening, POLLIN, 0 }, 1, FD_NO_DEADLINE);
	self->accepted = accept(self->listening, (struct sockaddr *)&self->from, &size);
	ASSERT_GE(self->accepted, 0);
}

FIXTURE_TEARDOWN(peer)
{
	close(self->listening);
}

#define owner(self) peer__owner(&(self)->listener, (struct sockaddr *)&(self)->from)

TEST_F(peer, has_its_owner_until_it_is_closed)
{
	EXPECT_EQ(geteuid(), owner(self));
	shutdown(self->client, SHUT_WR);
	EXPECT_EQ(geteuid(), owner(self));
	close(self->client);
	EXPECT_EQ(PEER_UNKNOWN, owner(self));
	/* Now it is in TIME_WAIT. */
	close(self->accepted);
	EXPECT_EQ(PEER_UNKNOWN, owner(self));
}

TEST_F(peer, is_not_one_that_listens_at_its_address)
{
	EXPECT_EQ(PEER_UNKNOWN,
		  peer__owner(&self->listener, (struct sockaddr *)&self->listener.address));
}

static void add(struct clients *clients, struct client *client, bool known)
{
	*client = (struct client){ .fd = -1, .known = known };
	clients__add(clients, client);
}

static bool outlasts(struct clients *clients, const struct client *client, u64 start, u64 seconds)
{
	clients__expire(clients, start + seconds * NSEC_PER_SEC);
	return client->state != CLIENT_DROPPED;
}

TEST(each_step_but_the_making_of_a_reply_has_a_deadline)
{
	struct client first, later, waiting, reading;
	u64 before = clock__now(), after;
	struct clients clients;

	clients__init(&clients);
	add(&clients, &first, true);
	add(&clients, &later, true);
	clients__complete(&clients, &later);
	add(&clients, &waiting, true);
	clients__admit(&clients, &waiting);
	add(&clients, &reading, true);
	clients__admit(&clients, &reading);
	clients__reply(&clients, &reading, 100 << 16);
	after = clock__now() + 1;

	EXPECT_TRUE(outlasts(&clients, &first, before, 10));
	EXPECT_FALSE(outlasts(&clients, &first, after, 10));
	EXPECT_TRUE(outlasts(&clients, &later, before, 30));
	EXPECT_FALSE(outlasts(&clients, &later, after, 30));
	EXPECT_TRUE(outlasts(&clients, &reading, before, 130));
	EXPECT_FALSE(outlasts(&clients, &reading, after, 130));
	EXPECT_TRUE(outlasts(&clients, &waiting, after, 100000));
	clients__exit(&clients);
}

TEST(a_newcomer_drops_only_an_old_one_of_its_kind)
{
	struct client known[CLIENTS_MAX + 2], strangers[2 * CLIENTS_MAX];
	struct clients clients;

	clients__init(&clients);
	for (int i = 0; i < CLIENTS_MAX; i++) {
		add(&clients, &known[i], true);
		clients__admit(&clients, &known[i]);
		if (i)
			clients__reply(&clients, &known[i], 1);
	}
	for (int i = 0; i < 2 * CLIENTS_MAX; i++)
		add(&clients, &strangers[i], false);
	for (int i = 0; i < 2 * CLIENTS_MAX; i++)
		EXPECT_EQ(i < CLIENTS_MAX, strangers[i].state == CLIENT_DROPPED);

	add(&clients, &known[CLIENTS_MAX], true);
	add(&clients, &known[CLIENTS_MAX + 1], true);
	for (int i = 0; i < CLIENTS_MAX + 2; i++)
		EXPECT_EQ(i == 1 || i == 2, known[i].state == CLIENT_DROPPED);
	clients__exit(&clients);
}

TEST_HARNESS_MAIN
