// SPDX-License-Identifier: GPL-2.0
/* Four threads queue for one mutex and hold it for 100 ms each. "last" joins the queue behind them. */
#define _GNU_SOURCE
#include <pthread.h>
#include <unistd.h>

#define HOLDERS 4

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;

static void *hold(void *name)
{
	pthread_setname_np(pthread_self(), name ?: "holder");
	pthread_mutex_lock(&queue_lock);
	if (!name)
		usleep(100000);
	pthread_mutex_unlock(&queue_lock);
	return NULL;
}

int main(void)
{
	pthread_t threads[HOLDERS + 1];

	for (int i = 0; i <= HOLDERS; i++) {
		pthread_create(&threads[i], NULL, hold, i == HOLDERS ? "last" : NULL);
		usleep(5000);
	}
	for (int i = 0; i <= HOLDERS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
