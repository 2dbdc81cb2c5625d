/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* An account is found by its two processes, its kind and its code. */

#include "config.h"

#include "analysis/doctor/pair_stats.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/compare.h"
#include "model/sink/pack.h"

static uint64_t number_of(const struct process *process)
{
	return process ? process->number : 0;
}

static bool is_worse(const struct pair_event *a, const struct pair_event *b)
{
	if (a->is_unresolved != b->is_unresolved)
		return a->is_unresolved;
	if (a->duration != b->duration)
		return a->duration > b->duration;
	return a->time != b->time ? a->time < b->time : a->mark < b->mark;
}

void pair_stats_add(struct hash_table *accounts, const struct pair_stats *part)
{
	uint64_t who = number_of(part->process) << 32 | number_of(part->other);
	uint64_t what = (uint64_t)part->kind << 32 | (uint32_t)part->code;
	struct pair_stats *account = hash_table_get(accounts, who, what);

	if (!account) {
		account = memory_resize(NULL, 1, sizeof(*account));
		*account = *part;
		hash_table_put(accounts, who, what, account);
		return;
	}
	account->entries += part->entries;
	account->count += part->count;
	account->highest_mark = MAX(account->highest_mark, part->highest_mark);
	account->total = time_sum(account->total, part->total);
	account->absent = time_sum(account->absent, part->absent);
	account->has_work |= part->has_work;
	account->latest = MAX(account->latest, part->latest);
	if (is_worse(&part->worst, &account->worst))
		account->worst = part->worst;
}

void pair_stats_enter(struct hash_table *accounts, enum pair_kind kind, int32_t code,
		      const struct process *process, const struct process *other,
		      const struct pair_event *entry)
{
	int64_t duration = time_clamp(entry->duration);

	if (process->number)
		pair_stats_add(accounts,
			       &(struct pair_stats){ kind, code, process,
						     number_of(other) ? other : NULL, 1,
						     entry->count ?: 1, entry->mark, duration,
						     duration >= LONG_PAUSE_NS ? duration : 0,
						     *entry, entry->is_work, entry->time });
}

void pair_stats_merge(struct hash_table *accounts, struct hash_table *part)
{
	const struct pair_stats *account;

	for (size_t at = 0; (account = hash_table_next(part, &at));)
		pair_stats_add(accounts, account);
	hash_table_free(part, free);
}

struct pack_context {
	const struct job *job;
	struct hash_table *accounts;
};

static void pack_account(struct packer *packer, void *item, void *arg)
{
	const struct pack_context *context = arg;
	struct pair_stats *account = item;

	pack_process(packer, context->job, &account->process);
	pack_process(packer, context->job, &account->other);
	pack_string(packer, &account->worst.nics[0]);
	pack_string(packer, &account->worst.nics[1]);
	if (is_unpacking(packer))
		pair_stats_add(context->accounts, account);
}

void pair_stats_pack(struct packer *packer, const struct job *job, struct hash_table *accounts)
{
	pack_hash_table(packer, accounts, sizeof(struct pair_stats), pack_account,
			&(struct pack_context){ job, accounts });
}

static int by_key(const void *left, const void *right, void *unused __attribute__((unused)))
{
	const struct pair_stats *a = *(const struct pair_stats *const *)left,
				*b = *(const struct pair_stats *const *)right;
	int order = COMPARE(a->process->number, b->process->number) ?: COMPARE(a->kind, b->kind);

	return order							 ?:
		       COMPARE(number_of(a->other), number_of(b->other)) ?:
									   COMPARE(a->code, b->code);
}

const struct pair_stats **pair_stats_in_order(const struct hash_table *accounts)
{
	return hash_table_sorted(accounts, by_key, NULL);
}
