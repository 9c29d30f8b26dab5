// SPDX-License-Identifier: GPL-2.0
/* Asks the kernel who is at the other end of a loopback connection: see sock_diag(7). */
#include "util/http/peer.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* In every network namespace. With it, a lookup also finds sockets that are bound to lo. */
#define LOOPBACK_IFINDEX 1

struct diag_request {
	struct nlmsghdr header;
	struct inet_diag_req_v2 body;
};

struct diag_reply {
	struct nlmsghdr header;
	union {
		struct inet_diag_msg socket;
		struct nlmsgerr error;
	};
};

static void split_address(const void *address, __be32 *host, __be16 *port)
{
	const struct sockaddr_in6 *v6 = address;
	const struct sockaddr_in *v4 = address;

	if (v4->sin_family == AF_INET6) {
		memcpy(host, &v6->sin6_addr, sizeof(v6->sin6_addr));
		*port = v6->sin6_port;
	} else {
		*host = v4->sin_addr.s_addr;
		*port = v4->sin_port;
	}
}

/* Finds the socket at @from that is connected to @to, or else one that listens at @from. */
static int find_socket(const void *from, const void *to, struct inet_diag_msg *found)
{
	struct diag_request request = {
		.header = { .nlmsg_len = sizeof(request),
			    .nlmsg_type = SOCK_DIAG_BY_FAMILY,
			    .nlmsg_flags = NLM_F_REQUEST },
		.body = { .sdiag_family = ((const struct sockaddr *)from)->sa_family,
			  .sdiag_protocol = IPPROTO_TCP,
			  .id.idiag_if = LOOPBACK_IFINDEX,
			  .id.idiag_cookie = { INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE } },
	};
	const struct sockaddr_nl kernel = { .nl_family = AF_NETLINK };
	int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_SOCK_DIAG);
	struct diag_reply reply = {};
	int ret = 0;

	if (fd < 0)
		return -errno;
	split_address(from, request.body.id.idiag_src, &request.body.id.idiag_sport);
	split_address(to, request.body.id.idiag_dst, &request.body.id.idiag_dport);
	/* Once it is connected only the kernel can answer, and it does so within send(). */
	if (connect(fd, (const struct sockaddr *)&kernel, sizeof(kernel)) ||
	    send(fd, &request, sizeof(request), 0) < 0 || recv(fd, &reply, sizeof(reply), 0) < 0)
		ret = -errno;
	else if (reply.header.nlmsg_type != SOCK_DIAG_BY_FAMILY)
		ret = reply.error.error ?: -EPROTO;
	close(fd);
	*found = reply.socket;
	return ret;
}

/* The number in @column of the first line of a file, or 0. */
static unsigned long read_number(const char *path, int column)
{
	FILE *file = fopen(path, "re");
	unsigned long number = 0;
	char line[64], *pos;

	if (!file)
		return 0;
	pos = fgets(line, sizeof(line), file);
	for (int i = 0; pos && i <= column; i++)
		number = strtoul(pos, &pos, 10);
	fclose(file);
	return number;
}

/* All the users that a user namespace does not map appear in it as the overflow uid. */
static bool names_one_user(uid_t uid)
{
	unsigned long overflow = read_number("/proc/sys/kernel/overflowuid", 0) ?: 65534;

	return uid != overflow || read_number("/proc/self/uid_map", 2) == UINT32_MAX ||
	       (!access("/proc/self", F_OK) && access("/proc/self/uid_map", F_OK));
}

int peer__probe(const struct listener *listener, struct error *err)
{
	struct inet_diag_msg found = {};
	int ret = find_socket(&listener->address, &listener->address, &found);

	if (!ret && names_one_user(found.idiag_uid))
		return 0;
	if (!ret) {
		error__set(err, -EACCES,
			   "in this user namespace, other users look the same as ours");
		return error__fix(err, "Give a token with --token-file FILE.");
	}
	error__set(err, ret, "the kernel does not tell which user a client is (sock_diag: %s)",
		   strerror(-ret));
	return error__fix(err, "Run 'modprobe tcp_diag', or give a token with --token-file FILE.");
}

uid_t peer__owner(const struct listener *listener, const struct sockaddr *address)
{
	struct inet_diag_msg found = {};

	/* A socket that its owner has closed has no inode, and may read as root's. */
	if (find_socket(address, &listener->address, &found) || !found.idiag_inode ||
	    found.idiag_state == TCP_LISTEN || !names_one_user(found.idiag_uid))
		return PEER_UNKNOWN;
	return found.idiag_uid;
}
