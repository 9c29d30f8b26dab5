/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_HTTP_PEER_H
#define XTOP_HTTP_PEER_H

#include <sys/types.h>

#include "util/http/listener.h"

#define PEER_UNKNOWN ((uid_t)-1)

/* Fails if the kernel cannot tell who owns a socket. @listener must be listening. */
int peer__probe(const struct listener *listener, struct error *err);

/*
 * The user whose socket is connected from @address to the loopback @listener. It is
 * PEER_UNKNOWN if that socket is closed, if our user namespace has no id for the user,
 * and after any failure.
 */
uid_t peer__owner(const struct listener *listener, const struct sockaddr *address);

#endif /* XTOP_HTTP_PEER_H */
