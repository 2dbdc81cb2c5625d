/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Members that see the same directory have one view, and each of them walks a share of it. All then
 * learn of all that was found, and work out for themselves who reads what.
 */

#include "config.h"

#include "ctf/partition.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/map.h"
#include "base/compare.h"
#include "ctf/loader.h"
#include "ctf/walk.h"

#define NO_VIEW 0

/* A trace's directory with its metadata, or else a path that cannot be used, with the cause. */
struct find {
	const char *path;
	char *text;
	size_t len;
	bool is_trace;
	/* Of the streams. */
	uint64_t bytes;
	uint64_t view;
	/* Counts the finds that follow with the same content, in other views. */
	size_t copies;
	struct ctf_layout *layout;
	/* Of all traces of its host. */
	uint64_t host_bytes;
};

struct division {
	struct ctf_trace *trace;
	struct arena arena;
	/* By member. */
	uint64_t *views, *loads;
	struct find *finds;
	size_t count;
};

/* Metadata has a UUID, a host and a clock, so the first tells most views apart. */
static bool hash_trace(void *hash, const char *directory)
{
	char *path = text_format("%s/" CTF_METADATA, directory);
	struct errmsg unused;
	size_t size = 0;
	char *metadata = ctf_read_metadata(path, &size, &unused);

	*(uint64_t *)hash = hash_text(*(uint64_t *)hash, metadata ?: "", metadata ? size : 0) | 1;
	free(metadata);
	free(path);
	return !size;
}

static void hash_failure(void *hash, const char *path, const char *cause)
{
	(void)cause;
	*(uint64_t *)hash = hash_text(*(uint64_t *)hash, path, strlen(path)) | 1;
}

/* Device and inode numbers differ between the clients of a file system, so the content decides. */
static uint64_t view_of(const char *directory, struct errmsg *errmsg)
{
	struct dirent **entries = NULL;
	uint64_t hash = 0;

	if (!ctf_walk(&(struct ctf_walk){ hash_trace, hash_failure, .arg = &hash }, directory,
		      errmsg))
		return NO_VIEW;
	if (!hash) {
		ctf_search_found_none(directory, errmsg);
		return NO_VIEW;
	}
	for (int i = ctf_list_directory(directory, &entries); i-- > 0; free(entries[i]))
		hash = hash_text(hash, entries[i]->d_name, strlen(entries[i]->d_name));
	free(entries);
	return hash | 1;
}

static struct find *add_find(struct division *division, const char *path, const char *text,
			     size_t len)
{
	struct find *find = arena_push(&division->arena, division->finds, division->count);

	*find = (struct find){ arena_strdup(&division->arena, path),
			       arena_strndup(&division->arena, text, len), len,
			       .view = division->views[division->trace->comm->rank] };
	return find;
}

static void take_failure(void *division, const char *path, const char *cause)
{
	add_find(division, path, cause, strlen(cause));
}

static bool take_trace(void *arg, const char *directory)
{
	char *path = text_format("%s/" CTF_METADATA, directory);
	struct division *division = arg;
	struct errmsg errmsg;
	size_t size;
	char *metadata = ctf_read_metadata(path, &size, &errmsg);

	if (metadata) {
		struct find *find = add_find(division, directory, metadata, size);

		find->is_trace = true;
		find->bytes = ctf_search_list_files(division->trace, directory, NULL);
	} else {
		take_failure(division, path, errmsg.text);
	}
	free(metadata);
	free(path);
	return true;
}

static void scout(struct division *division, const char *directory)
{
	const struct comm *comm = division->trace->comm;
	struct ctf_walk walk = { take_trace, take_failure, .arg = division };
	struct errmsg unused;

	for (unsigned int member = 0; member < comm->size; member++) {
		bool is_alike = division->views[member] == division->views[comm->rank];

		walk.shares += is_alike;
		walk.share += is_alike && member < comm->rank;
	}
	ctf_walk(&walk, directory, &unused);
}

static void pack_finds(struct packer *packer, void *arg)
{
	struct division *division = arg;

	for (size_t i = 0, count = pack_number(packer, division->count); i < count; i++) {
		struct find *find =
			is_unpacking(packer) ?
				arena_push(&division->arena, division->finds, division->count) :
				&division->finds[i];

		pack_value(packer, *find);
		pack_string(packer, &find->path);
		pack_array(packer, find->text, find->len + 1);
	}
}

/* As a walk goes: all that is in a directory comes before the next name. */
static int compare_paths(const char *a, const char *b)
{
	for (; *a && *a == *b; a++)
		b++;
	return COMPARE(*a == '/' ? 1 : 2 * (unsigned char)*a,
		       *b == '/' ? 1 : 2 * (unsigned char)*b);
}

static int compare_contents(const struct find *a, const struct find *b)
{
	return compare_paths(a->path, b->path) ?:
		       COMPARE(a->len, b->len) ?:
						 memcmp(a->text, b->text, a->len);
}

/* Of two copies, the larger is read. */
static int by_path(const void *left, const void *right)
{
	const struct find *a = left, *b = right;

	return compare_contents(a, b) ?: COMPARE(b->bytes, a->bytes) ?: COMPARE(a->view, b->view);
}

static const char *host_of(const struct find *find)
{
	return ctf_host_name(find->layout);
}

/* Returns the finds that have a layout, for the caller to free. */
static struct find **load_layouts(struct division *division, struct ctf_search *search)
{
	struct find **traces = memory_zalloc(division->count + 1, sizeof(void *)), **next = traces;
	struct find *first = NULL;

	if (division->count)
		qsort(division->finds, division->count, sizeof(*first), by_path);
	for_each(find, division->finds, division->count) {
		if (first && !compare_contents(first, find)) {
			first->copies += first->bytes == find->bytes;
			continue;
		}
		first = find;
		if (find->is_trace)
			find->layout =
				ctf_search_add_layout(search, find->path, find->text, find->len);
		else
			ctf_search_set_aside(search, find->path, find->text);
		if (find->layout)
			*next++ = find;
	}
	return traces;
}

static int largest_host_first(const void *left, const void *right)
{
	const struct find *a = *(struct find *const *)left, *b = *(struct find *const *)right;

	return COMPARE(b->host_bytes, a->host_bytes)  ?:
		       strcmp(host_of(a), host_of(b)) ?:
							COMPARE(a, b);
}

static void sort_by_host(struct find **traces, size_t count)
{
	uint64_t *sums = memory_zalloc(count, sizeof(*sums));
	struct names hosts = { 0 };

	for_each(find, traces, count)
		sums[names_add(&hosts, host_of(*find))] += (*find)->bytes;
	for_each(find, traces, count)
		(*find)->host_bytes = sums[names_find(&hosts, host_of(*find))];
	qsort(traces, count, sizeof(void *), largest_host_first);
	names_free(&hosts);
	free(sums);
}

static bool sees(const struct division *division, unsigned int member, const struct find *find)
{
	for_each(copy, find, 1 + find->copies)
		if (copy->view == division->views[member])
			return true;
	return false;
}

static unsigned int least_loaded(const struct division *division, const struct find *find)
{
	unsigned int size = division->trace->comm->size, best = size;

	for (unsigned int member = 0; member < size; member++)
		if ((best == size || division->loads[member] < division->loads[best]) &&
		    sees(division, member, find))
			best = member;
	return best;
}

/* A host's traces stay together, if one member sees them all. */
static void deal(struct division *division, struct find **traces, size_t count)
{
	unsigned int member = 0;

	sort_by_host(traces, count);
	for (size_t i = 0; i < count; i++) {
		const struct find *find = traces[i];

		if (!i || strcmp(host_of(find), host_of(traces[i - 1])) != 0 ||
		    !sees(division, member, find))
			member = least_loaded(division, find);
		division->loads[member] += find->bytes + 1;
		find->layout->reader = member;
		if (member == division->trace->comm->rank)
			ctf_search_list_files(division->trace, find->path, find->layout);
	}
}

/* Its disk may never have had a part of the trace, so this counts as no damage. */
static void tell_of_blindness(const struct ctf_trace *trace, const struct errmsg *errmsg)
{
	char host[HOST_NAME_MAX + 1] = "", *who;

	gethostname(host, HOST_NAME_MAX);
	who = text_format("rank %u, on %s, has no part of the trace", trace->comm->rank, host);
	trace->warn(who, errmsg->text);
	free(who);
}

bool ctf_divide(struct ctf_trace *trace, const char *directory, struct errmsg *errmsg)
{
	const struct comm *comm = trace->comm;
	struct division division = { .trace = trace };
	struct ctf_search search = { .trace = trace };
	uint64_t view = view_of(directory, errmsg);
	struct find **traces;

	if (!comm_any(comm, view != NO_VIEW))
		return false;
	division.views = arena_alloc(&division.arena, comm->size * sizeof(uint64_t));
	division.loads = arena_alloc(&division.arena, comm->size * sizeof(uint64_t));
	division.views[comm->rank] = view;
	comm_allreduce_sum(comm, division.views, comm->size);
	if (view == NO_VIEW)
		tell_of_blindness(trace, errmsg);
	else
		scout(&division, directory);
	comm_allgather(comm, &division.arena, pack_finds, &division);
	traces = load_layouts(&division, &search);
	deal(&division, traces, trace->layout_count);
	free(traces);
	arena_free(&division.arena);
	return ctf_search_end(&search, directory, errmsg);
}
