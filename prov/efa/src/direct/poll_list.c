/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Changes to a list take the setup lock. Polls read it without one. */

#include "direct/poll_list.h"

#include "core/setup_lock.h"

static struct efa_tp_poll_node *find_node(const struct efa_tp_poll_list *list,
					  const struct efa_tp_direct_cq *cq)
{
	struct efa_tp_poll_node *node = list->others;

	while (node && node->cq != cq)
		node = node->next;
	return node;
}

static struct efa_tp_poll_node *new_node(struct efa_tp_poll_list *list)
{
	struct efa_tp_poll_node *node = calloc(1, sizeof(*node));

	if (node) {
		node->next = list->others;
		list->others = node;
	}
	return node;
}

bool efa_tp_poll_list_add(struct efa_tp_poll_list *list, struct efa_tp_direct_cq *cq)
{
	struct efa_tp_poll_node *node;

	if (cq == list->own)
		return true;
	efa_tp_setup_lock();
	node = find_node(list, cq) ?: find_node(list, NULL) ?: new_node(list);
	if (node) {
		node->references++;
		node->cq = cq;
	}
	efa_tp_setup_unlock();
	return node;
}

void efa_tp_poll_list_remove(struct efa_tp_poll_list *list, struct efa_tp_direct_cq *cq)
{
	struct efa_tp_poll_node *node;

	efa_tp_setup_lock();
	node = find_node(list, cq);
	if (node && !--node->references)
		node->cq = NULL;
	efa_tp_setup_unlock();
}

void efa_tp_poll_list_close(struct efa_tp_poll_list *list)
{
	for (struct efa_tp_poll_node *node = list->others, *next; node; node = next) {
		next = node->next;
		free(node);
	}
	efa_tp_direct_cq_close(list->own);
}

void efa_tp_poll_list_each_other(const struct efa_tp_poll_list *list,
				 void (*step)(struct efa_tp_direct_cq *))
{
	for (struct efa_tp_poll_node *node = list->others; node; node = node->next) {
		struct efa_tp_direct_cq *cq = node->cq;

		if (cq)
			step(cq);
	}
}
