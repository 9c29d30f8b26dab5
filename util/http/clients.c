// SPDX-License-Identifier: GPL-2.0
#include "util/http/clients.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include "util/base/clock.h"

void clients__init(struct clients *clients)
{
	pthread_mutex_init(&clients->lock, NULL);
	INIT_LIST_HEAD(&clients->list);
	clients->nr = 0;
}

void clients__exit(struct clients *clients)
{
	pthread_mutex_destroy(&clients->lock);
}

static void client__drop(struct client *client)
{
	client->state = CLIENT_DROPPED;
	shutdown(client->fd, SHUT_RDWR);
}

static void clients__move(struct clients *clients, struct client *client, enum client_state state,
			  u64 seconds)
{
	if (client->state == CLIENT_DROPPED)
		return;
	client->state = state;
	client->deadline = state == CLIENT_WAITING ? UINT64_MAX :
						     clock__now() + seconds * NSEC_PER_SEC;
	list_move_tail(&client->node, &clients->list);
}

/*
 * Only a client of the newcomer's own kind gives way, so strangers never crowd out the
 * others: the one that has been asking for longest, or else reading. The older half
 * goes first, or a burst of newcomers would drop each other while stalled readers stay.
 */
static void clients__make_room(struct clients *clients, const struct client *newcomer)
{
	struct client *client, *asking = NULL, *reading = NULL;
	unsigned int nr = 0;

	list_for_each_entry(client, &clients->list, node) {
		if (client == newcomer || client->known != newcomer->known ||
		    client->state == CLIENT_DROPPED)
			continue;
		if (++nr > CLIENTS_MAX / 2 && (asking || reading))
			continue;
		if (client->state == CLIENT_ASKING && !asking)
			asking = client;
		if (client->state == CLIENT_READING && !reading)
			reading = client;
	}
	if (nr >= CLIENTS_MAX && (asking || reading))
		client__drop(asking ?: reading);
}

void clients__add(struct clients *clients, struct client *client)
{
	pthread_mutex_lock(&clients->lock);
	client->state = CLIENT_ASKING;
	client->deadline = clock__now() + CLIENT_REQUEST_SECONDS * NSEC_PER_SEC;
	list_add_tail(&client->node, &clients->list);
	clients->nr++;
	clients__make_room(clients, client);
	pthread_mutex_unlock(&clients->lock);
}

void clients__remove(struct clients *clients, struct client *client)
{
	pthread_mutex_lock(&clients->lock);
	list_del(&client->node);
	clients->nr--;
	pthread_mutex_unlock(&clients->lock);
}

unsigned int clients__nr(struct clients *clients)
{
	unsigned int nr;

	pthread_mutex_lock(&clients->lock);
	nr = clients->nr;
	pthread_mutex_unlock(&clients->lock);
	return nr;
}

void clients__admit(struct clients *clients, struct client *client)
{
	pthread_mutex_lock(&clients->lock);
	clients__move(clients, client, CLIENT_WAITING, 0);
	if (!client->known) {
		client->known = true;
		clients__make_room(clients, client);
	}
	pthread_mutex_unlock(&clients->lock);
}

void clients__reply(struct clients *clients, struct client *client, size_t size)
{
	pthread_mutex_lock(&clients->lock);
	/* A refusal earns no more time. */
	if (client->state == CLIENT_WAITING)
		clients__move(clients, client, CLIENT_READING,
			      CLIENT_IDLE_SECONDS + size / CLIENT_BYTES_PER_SECOND);
	pthread_mutex_unlock(&clients->lock);
}

void clients__complete(struct clients *clients, struct client *client)
{
	pthread_mutex_lock(&clients->lock);
	clients__move(clients, client, CLIENT_ASKING, CLIENT_IDLE_SECONDS);
	pthread_mutex_unlock(&clients->lock);
}

void clients__expire(struct clients *clients, u64 now)
{
	struct client *client;

	pthread_mutex_lock(&clients->lock);
	list_for_each_entry(client, &clients->list, node)
		if (client->state != CLIENT_DROPPED && client->deadline < now)
			client__drop(client);
	pthread_mutex_unlock(&clients->lock);
}

bool clients__any_waiting(struct clients *clients)
{
	const struct client *client;
	bool any = false;

	pthread_mutex_lock(&clients->lock);
	list_for_each_entry(client, &clients->list, node)
		any |= client->state == CLIENT_WAITING;
	pthread_mutex_unlock(&clients->lock);
	return any;
}

static bool client__is_reading(const struct client *client, unsigned int ms)
{
	struct pollfd room = { .fd = client->fd, .events = POLLOUT };
	struct tcp_info info;
	socklen_t size = sizeof(info);

	if (client->state != CLIENT_READING ||
	    getsockopt(client->fd, IPPROTO_TCP, TCP_INFO, &info, &size))
		return false;
	/* While the socket has room, it is we who have yet to send. */
	return info.tcpi_last_data_sent < ms || poll(&room, 1, 0) > 0;
}

bool clients__any_reading(struct clients *clients, unsigned int ms)
{
	const struct client *client;
	bool any = false;

	pthread_mutex_lock(&clients->lock);
	list_for_each_entry(client, &clients->list, node)
		any = any || client__is_reading(client, ms);
	pthread_mutex_unlock(&clients->lock);
	return any;
}
