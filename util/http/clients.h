/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_HTTP_CLIENTS_H
#define XTOP_HTTP_CLIENTS_H

#include <linux/list.h>
#include <linux/types.h>
#include <pthread.h>
#include <stdbool.h>

/* Of known clients, and as many again of strangers. One more ends the one that is least missed. */
#define CLIENTS_MAX 128
/* For the whole of a connection's first request to arrive. */
#define CLIENT_REQUEST_SECONDS 10
/* For each later request, and for any sign of life. */
#define CLIENT_IDLE_SECONDS 30
/* To take a reply there are CLIENT_IDLE_SECONDS, and a second more for each so many bytes. */
#define CLIENT_BYTES_PER_SECOND (64 << 10)

/*
 * A server's connections, with their deadlines. It ends a connection by shutting its
 * socket down; whoever owns the socket removes the client, and only then closes it.
 * Any thread may make these calls.
 */
struct clients {
	pthread_mutex_t lock;
	struct list_head list; /* the one that has been longest in its state is first */
	unsigned int nr;
};

enum client_state {
	CLIENT_ASKING,
	CLIENT_WAITING, /* for its reply to be made, which has no deadline */
	CLIENT_READING,
	CLIENT_DROPPED,
};

/* Its owner sets the first two fields before adding it, and then leaves all to these calls. */
struct client {
	int fd;
	bool known; /* it is one of our users, or has shown the token */
	enum client_state state;
	u64 deadline;
	struct list_head node;
};

void clients__init(struct clients *clients);
void clients__exit(struct clients *clients);

void clients__add(struct clients *clients, struct client *client);
void clients__remove(struct clients *clients, struct client *client);

/* With those that are dropped and not yet removed. */
unsigned int clients__nr(struct clients *clients);

/* The steps of a request. A client that is admitted is known from then on. */
void clients__admit(struct clients *clients, struct client *client);
void clients__reply(struct clients *clients, struct client *client, size_t size);
void clients__complete(struct clients *clients, struct client *client);

/* Drops those whose deadline is before @now. */
void clients__expire(struct clients *clients, u64 now);

/* Whether a reply is being made for some client. */
bool clients__any_waiting(struct clients *clients);

/* Whether some client has taken a part of an unfinished reply in the last @ms. */
bool clients__any_reading(struct clients *clients, unsigned int ms);

#endif /* XTOP_HTTP_CLIENTS_H */
