/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The mutex behind the setup lock. */

#include "core/setup_lock.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void efa_tp_setup_lock(void)
{
	pthread_mutex_lock(&lock);
}

void efa_tp_setup_unlock(void)
{
	pthread_mutex_unlock(&lock);
}
