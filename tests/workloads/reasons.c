// SPDX-License-Identifier: GPL-2.0
/* Each thread waits once, for half a second, in the way that it is named after. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <linux/io_uring.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define WAIT_MS 500

/* The headers of the kernel's tools leave these out. They are the same on all architectures. */
#ifndef SYS_io_uring_setup
#define SYS_io_uring_setup 425
#define SYS_io_uring_enter 426
#endif

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER, pool = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t work = PTHREAD_COND_INITIALIZER, never = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static int pipe_fds[2], uring_fds[2], tcp_fds[2], counter;

static void check(int ok)
{
	if (!ok)
		abort();
}

static void on_mutex(void)
{
	pthread_mutex_lock(&mutex);
}

static void on_rwlock(void)
{
	pthread_rwlock_rdlock(&rwlock);
}

static void on_cond(void)
{
	pthread_mutex_lock(&pool);
	pthread_cond_wait(&work, &pool);
	pthread_mutex_unlock(&pool);
}

static void on_timed_cond(void)
{
	pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
	struct timespec end;

	clock_gettime(CLOCK_REALTIME, &end);
	end.tv_nsec += WAIT_MS * 1000000L;
	end.tv_sec += end.tv_nsec / 1000000000;
	end.tv_nsec %= 1000000000;
	pthread_mutex_lock(&own);
	pthread_cond_timedwait(&never, &own, &end);
}

static void *nap(void *arg)
{
	pthread_setname_np(pthread_self(), "napper");
	usleep(WAIT_MS * 1000);
	return arg;
}

static void on_join(void)
{
	pthread_t thread;

	check(!pthread_create(&thread, NULL, nap, NULL));
	pthread_join(thread, NULL);
}

static void on_child(void)
{
	pid_t child = fork();

	if (!child)
		_exit(!!nap(NULL));
	waitpid(child, NULL, 0);
}

static void wait_in_epoll(int fd, int timeout)
{
	struct epoll_event event = { .events = EPOLLIN };
	int epoll = epoll_create1(0);

	check(!epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event));
	epoll_wait(epoll, &event, 1, timeout);
}

static void on_polled_pipe(void)
{
	poll(&(struct pollfd){ .fd = pipe_fds[0], .events = POLLIN }, 1, -1);
}

static void on_polled_tcp(void)
{
	wait_in_epoll(tcp_fds[0], -1);
}

static void on_polled_counter(void)
{
	wait_in_epoll(counter, -1);
}

static void on_polled_nothing(void)
{
	wait_in_epoll(eventfd(0, 0), WAIT_MS);
}

static void wait_in_uring(struct io_uring_sqe request)
{
	struct io_uring_params params = {};
	int ring = syscall(SYS_io_uring_setup, 1, &params);
	char *queue = mmap(NULL, 4096, PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQ_RING);
	struct io_uring_sqe *slot = mmap(NULL, sizeof(*slot), PROT_WRITE, MAP_SHARED, ring,
					 IORING_OFF_SQES);

	check(queue != MAP_FAILED && slot != MAP_FAILED);
	*slot = request;
	*(unsigned int *)(queue + params.sq_off.tail) = 1;
	syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0);
}

static void on_uring_socket(void)
{
	static char byte;

	wait_in_uring((struct io_uring_sqe){ .opcode = IORING_OP_RECV,
					     .fd = uring_fds[0],
					     .addr = (unsigned long)&byte,
					     .len = 1 });
}

static void on_uring_timer(void)
{
	static struct __kernel_timespec time = { .tv_nsec = WAIT_MS * 1000000L };

	wait_in_uring((struct io_uring_sqe){ .opcode = IORING_OP_TIMEOUT,
					     .addr = (unsigned long)&time,
					     .len = 1 });
}

#ifdef __x86_64__
/* For i386 this is nanosleep, and for x86-64 it is sync. */
static void on_foreign_sleep(void)
{
	int *time = mmap(NULL, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
	long number = 162;

	time[1] = WAIT_MS * 1000000;
	asm volatile("int $0x80"
		     : "+a"(number)
		     : "b"(time), "c"(0)
		     : "memory", "r8", "r9", "r10", "r11");
}
#endif

static struct waiter {
	const char *name;
	void (*wait)(void);
	pthread_t thread;
} waiters[] = {
	{ "mutex", on_mutex, 0 },
	{ "rwlock", on_rwlock, 0 },
	{ "cond", on_cond, 0 },
	{ "timed-cond", on_timed_cond, 0 },
	{ "join", on_join, 0 },
	{ "child", on_child, 0 },
	{ "poll-pipe", on_polled_pipe, 0 },
	{ "poll-tcp", on_polled_tcp, 0 },
	{ "poll-eventfd", on_polled_counter, 0 },
	{ "poll-timeout", on_polled_nothing, 0 },
	{ "uring-socket", on_uring_socket, 0 },
	{ "uring-timer", on_uring_timer, 0 },
#ifdef __x86_64__
	{ "foreign", on_foreign_sleep, 0 },
#endif
	{},
};

static void *run(void *arg)
{
	const struct waiter *waiter = arg;

	pthread_setname_np(pthread_self(), waiter->name);
	waiter->wait();
	return NULL;
}

static void connect_on_loopback(int fds[2])
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(address);

	fds[1] = socket(AF_INET, SOCK_STREAM, 0);
	check(!bind(listener, &address, size) && !listen(listener, 1) &&
	      !getsockname(listener, &address, &size) && !connect(fds[1], &address, size));
	fds[0] = accept(listener, NULL, NULL);
}

int main(void)
{
	check(!pipe(pipe_fds) && !socketpair(AF_UNIX, SOCK_STREAM, 0, uring_fds));
	connect_on_loopback(tcp_fds);
	counter = eventfd(0, 0);
	pthread_mutex_lock(&mutex);
	pthread_rwlock_wrlock(&rwlock);
	for (struct waiter *waiter = waiters; waiter->name; waiter++)
		check(!pthread_create(&waiter->thread, NULL, run, waiter));

	usleep(WAIT_MS * 1000);
	pthread_mutex_unlock(&mutex);
	pthread_rwlock_unlock(&rwlock);
	pthread_cond_signal(&work);
	check(write(pipe_fds[1], "", 1) == 1 && write(uring_fds[1], "", 1) == 1 &&
	      write(tcp_fds[1], "", 1) == 1 && !eventfd_write(counter, 1));
	for (struct waiter *waiter = waiters; waiter->name; waiter++)
		pthread_join(waiter->thread, NULL);
	return 0;
}
