/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the group of each message, and merges the groups of threads and ranks. */

#include "config.h"

#include "analysis/groups.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/compare.h"
#include "model/sink/pack.h"

/* Below this many bytes, the length makes no difference to the time of a packet. */
#define SMALLEST_GROUP_BYTES 64

uint64_t group_largest_size(enum grouping by, uint64_t bytes)
{
	unsigned int bits = bytes <= 1 ? 0 : 64 - __builtin_clzll(bytes - 1);

	if (bits > 62)
		return NO_SIZE;
	if (by == BY_SIZE)
		return bytes ? UINT64_C(1) << bits : 0;
	return MAX(UINT64_C(1) << (bits + bits % 2), SMALLEST_GROUP_BYTES);
}

uint64_t group_least_size(enum grouping by, uint64_t largest)
{
	if (by == BY_SIZE)
		return largest ? largest / 2 + 1 : 0;
	return largest > SMALLEST_GROUP_BYTES ? largest / 4 + 1 : 0;
}

static void key_of(const struct groups *groups, const struct message *message, uint64_t key[2])
{
	const char *nic = message->src->domain->nic;

	key[0] = key[1] = 0;
	switch (groups->by) {
	case BY_PEER:
		key[1] = process_key(process_of(message->dst));
		/* fallthrough */
	case BY_RANK:
		key[0] = process_key(process_of(message->src));
		break;
	case BY_NIC:
		key[1] = hash_text(0, nic, strlen(nic));
		/* fallthrough */
	case BY_HOST:
		key[0] = host_of(message->src)->number;
		break;
	case BY_TAG:
		key[0] = message->tagged ? TAG_ONE : TAG_NONE;
		key[1] = message->tagged ? message->tag : 0;
		break;
	default:
		key[0] = groups->by == BY_PROTOCOL ? 0 :
						     group_largest_size(groups->by, message->bytes);
		key[1] = groups->by == BY_SIZE ? 0 : message->protocol;
	}
}

static struct group *get_group(struct groups *groups, const uint64_t key[2],
			       const struct endpoint *from, const struct endpoint *to)
{
	bool is_other = groups->has_others && key[0] == TAG_ONE && key[1] >= groups->others_from;
	uint64_t a = is_other ? TAG_OTHERS : key[0], b = is_other ? 0 : key[1];
	struct group *group = hash_table_get(&groups->each, a, b);

	if (!group) {
		group = memory_resize(NULL, 1, sizeof(*group));
		*group = (struct group){ { a, b }, from, to, .tag_info.is_mpi = true };
		if (groups->by == BY_SIZE_AND_PROTOCOL)
			group->phases = memory_zalloc(PHASES, sizeof(*group->phases));
		hash_table_put(&groups->each, a, b, group);
	}
	return group;
}

/* A group has an MPI tag only if each of its messages has. */
static void merge_tag_info(struct group *group, struct tag_info info)
{
	group->tag_info = (struct tag_info){ .is_mpi = group->tag_info.is_mpi && info.is_mpi,
					     .mpi_tag = info.mpi_tag };
}

void group_merge(struct group *sum, const struct group *part)
{
	merge_tag_info(sum, part->tag_info);
	sum->bytes += part->bytes;
	histogram_merge(&sum->latency, &part->latency);
	if (part->phases && !sum->phases)
		sum->phases = memory_zalloc(PHASES, sizeof(*sum->phases));
	for (enum phase phase = 0; phase < PHASES; phase++) {
		sum->sums[phase].count += part->sums[phase].count;
		sum->sums[phase].sum += part->sums[phase].sum;
		if (part->phases)
			histogram_merge(&sum->phases[phase], &part->phases[phase]);
	}
}

void group_clear(struct group *group)
{
	histogram_free(&group->latency);
	for (enum phase phase = 0; group->phases && phase < PHASES; phase++)
		histogram_free(&group->phases[phase]);
	free(group->phases);
}

static void free_group(void *group)
{
	group_clear(group);
	free(group);
}

static int by_key(const void *left, const void *right, void *arg)
{
	const struct group *a = *(struct group *const *)left, *b = *(struct group *const *)right;
	enum grouping by = *(enum grouping *)arg;

	if (by == BY_RANK || by == BY_PEER)
		return process_compare(process_of(a->from), process_of(b->from)) ?:
			       process_compare(process_of(a->to), process_of(b->to));
	return COMPARE(a->key[0], b->key[0]) ?:
		       by == BY_NIC ? strverscmp(a->from->domain->nic, b->from->domain->nic) :
				      COMPARE(a->key[1], b->key[1]);
}

static struct group **sort(struct groups *groups)
{
	return hash_table_sorted(&groups->each, by_key, &groups->by);
}

/*
 * Moves all but the lowest tags into one group. The job's lowest tags are among the lowest of each
 * part, so the result does not depend on how the messages were divided.
 */
static void fold_tags(struct groups *groups)
{
	struct group **sorted = sort(groups);
	size_t tags = 0;

	for (struct group **next = sorted, *group; (group = *next); next++) {
		if (group->key[0] != TAG_ONE)
			continue;
		if (tags++ == TAG_GROUPS_MAX &&
		    (!groups->has_others || group->key[1] < groups->others_from)) {
			groups->has_others = true;
			groups->others_from = group->key[1];
		}
		if (groups->has_others && group->key[1] >= groups->others_from) {
			hash_table_remove(&groups->each, TAG_ONE, group->key[1]);
			group_merge(get_group(groups, group->key, group->from, group->to), group);
			free_group(group);
		}
	}
	free(sorted);
}

void groups_add(struct groups *groups, const struct message *message)
{
	struct group *group;
	uint64_t key[2];

	key_of(groups, message, key);
	group = get_group(groups, key, message->src, message->dst);
	if (groups->by == BY_TAG)
		merge_tag_info(group, message_tag_info(message));
	group->bytes += message->bytes == NO_SIZE ? 0 : message->bytes;
	histogram_add(&group->latency, message->recv_end - message->send_begin);
	for (enum phase phase = 0; phase < PHASES; phase++) {
		int64_t time = message_phase(message, phase);

		if (time == NO_TIME)
			continue;
		group->sums[phase].count++;
		group->sums[phase].sum += time;
		if (group->phases)
			histogram_add(&group->phases[phase], time);
	}
	if (groups->by == BY_TAG && groups->each.count > 2 * (size_t)TAG_GROUPS_MAX)
		fold_tags(groups);
}

static void merge_others(struct groups *groups, const struct groups *other)
{
	if (other->has_others &&
	    (!groups->has_others || other->others_from < groups->others_from)) {
		groups->has_others = true;
		groups->others_from = other->others_from;
	}
}

void groups_merge(struct groups *groups, const struct groups *other)
{
	const struct group *part;

	merge_others(groups, other);
	for (size_t at = 0; (part = hash_table_next(&other->each, &at));)
		group_merge(get_group(groups, part->key, part->from, part->to), part);
}

static void pack_group(struct packer *packer, void *item, void *arg)
{
	struct groups *groups = arg;
	struct group *group = item;

	pack_endpoint(packer, groups->job, &group->from);
	pack_endpoint(packer, groups->job, &group->to);
	histogram_pack_pointers(packer, &group->latency);
	if (group->phases && is_unpacking(packer))
		group->phases = memory_zalloc(PHASES, sizeof(*group->phases));
	for_each(phase, group->phases, PHASES) {
		pack_value(packer, *phase);
		histogram_pack_pointers(packer, phase);
	}
	if (is_unpacking(packer)) {
		group_merge(get_group(groups, group->key, group->from, group->to), group);
		free(group->phases);
	}
}

void groups_pack(struct packer *packer, struct groups *groups)
{
	struct groups other = *groups;

	pack_value(packer, other);
	merge_others(groups, &other);
	pack_hash_table(packer, &groups->each, sizeof(struct group), pack_group, groups);
}

struct group **groups_sorted(struct groups *groups)
{
	if (groups->by == BY_TAG)
		fold_tags(groups);
	return sort(groups);
}

void groups_free(struct groups *groups)
{
	hash_table_free(&groups->each, free_group);
}
