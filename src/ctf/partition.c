/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Each rank computes a fingerprint of the directory. Ranks with equal fingerprints see the same
 * files, so they split the search among them. All ranks then gather all results, and each computes
 * the same assignment without further communication.
 */

#include "config.h"

#include "ctf/partition.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/map.h"
#include "base/compare.h"
#include "ctf/loader.h"
#include "ctf/discover.h"
#include "ctf/metadata.h"

/* The rank sees no trace. */
#define NO_FINGERPRINT 0

/* A result of the search: a trace, or an unusable path. */
struct found_path {
	const char *path;
	/* The metadata of a trace, or else the error message. */
	char *text;
	size_t len;
	bool is_trace;
	/* The total size of the trace's data stream files. */
	uint64_t bytes;
	/* The fingerprint of the rank that found this path. */
	uint64_t fingerprint;
	/* After sorting: how many of the next entries are this trace, found by other ranks. */
	size_t copies;
	/* NULL for a copy or an unusable path. */
	struct ctf_trace_class *trace_class;
	/* The total size of all traces of the same host. */
	uint64_t host_bytes;
};

struct partition {
	struct ctf_trace *trace;
	struct arena arena;
	/* Indexed by rank. */
	uint64_t *fingerprints;
	/* The bytes assigned to each rank so far. */
	uint64_t *loads;
	struct found_path *found;
	size_t count;
};

/*
 * Metadata includes a UUID, a hostname and a clock offset, so the first trace usually identifies
 * the directory. The search stops there.
 */
static bool hash_trace(void *hash, const char *directory)
{
	char *path = text_format("%s/" CTF_METADATA, directory);
	struct errmsg unused;
	size_t size = 0;
	char *metadata = ctf_metadata_read(path, &size, &unused);

	*(uint64_t *)hash = hash_text(*(uint64_t *)hash, metadata ?: "", metadata ? size : 0) | 1;
	free(metadata);
	free(path);
	return !size;
}

static void hash_error(void *hash, const char *path, const char *cause)
{
	(void)cause;
	*(uint64_t *)hash = hash_text(*(uint64_t *)hash, path, strlen(path)) | 1;
}

/* Hashes content, because device and inode numbers differ between a file system's clients. */
static uint64_t fingerprint_of(const char *directory, struct errmsg *errmsg)
{
	struct dirent **entries = NULL;
	uint64_t hash = 0;

	if (!ctf_discover_traces(&(struct ctf_discovery){ hash_trace, hash_error, .arg = &hash },
				 directory, errmsg))
		return NO_FINGERPRINT;
	if (!hash) {
		ctf_errmsg_no_trace(directory, errmsg);
		return NO_FINGERPRINT;
	}
	for (int i = ctf_list_directory(directory, &entries); i-- > 0; free(entries[i]))
		hash = hash_text(hash, entries[i]->d_name, strlen(entries[i]->d_name));
	free(entries);
	return hash | 1;
}

static struct found_path *add_found(struct partition *partition, const char *path, const char *text,
				    size_t len)
{
	struct found_path *found =
		arena_push(&partition->arena, partition->found, partition->count);

	*found = (struct found_path){
		arena_strdup(&partition->arena, path), arena_strndup(&partition->arena, text, len),
		len, .fingerprint = partition->fingerprints[partition->trace->comm->rank]
	};
	return found;
}

static void on_error(void *partition, const char *path, const char *cause)
{
	add_found(partition, path, cause, strlen(cause));
}

static bool on_trace(void *arg, const char *directory)
{
	char *path = text_format("%s/" CTF_METADATA, directory);
	struct partition *partition = arg;
	struct errmsg errmsg;
	size_t size;
	char *metadata = ctf_metadata_read(path, &size, &errmsg);

	if (metadata) {
		struct found_path *found = add_found(partition, directory, metadata, size);

		found->is_trace = true;
		found->bytes = ctf_add_stream_files(partition->trace, directory, NULL);
	} else {
		on_error(partition, path, errmsg.text);
	}
	free(metadata);
	free(path);
	return true;
}

static void discover_slice(struct partition *partition, const char *directory)
{
	const struct comm *comm = partition->trace->comm;
	struct ctf_discovery discovery = { on_trace, on_error, .arg = partition };
	struct errmsg unused;

	for (unsigned int rank = 0; rank < comm->size; rank++) {
		bool is_same = partition->fingerprints[rank] == partition->fingerprints[comm->rank];

		discovery.slice_count += is_same;
		discovery.slice += is_same && rank < comm->rank;
	}
	ctf_discover_traces(&discovery, directory, &unused);
}

static void pack_found(struct packer *packer, void *arg)
{
	struct partition *partition = arg;

	for (size_t i = 0, count = pack_number(packer, partition->count); i < count; i++) {
		struct found_path *found =
			is_unpacking(packer) ?
				arena_push(&partition->arena, partition->found, partition->count) :
				&partition->found[i];

		pack_value(packer, *found);
		pack_string(packer, &found->path);
		pack_array(packer, found->text, found->len + 1);
	}
}

/* Orders paths as the depth-first search does: a directory's content precedes its next sibling. */
static int compare_paths(const char *a, const char *b)
{
	for (; *a && *a == *b; a++)
		b++;
	return COMPARE(*a == '/' ? 1 : 2 * (unsigned char)*a,
		       *b == '/' ? 1 : 2 * (unsigned char)*b);
}

static int compare_contents(const struct found_path *a, const struct found_path *b)
{
	return compare_paths(a->path, b->path) ?:
		       COMPARE(a->len, b->len) ?:
						 memcmp(a->text, b->text, a->len);
}

/* If a trace has two copies, the larger comes first, and is the one that is read. */
static int by_path(const void *left, const void *right)
{
	const struct found_path *a = left, *b = right;

	return compare_contents(a, b)		   ?:
		       COMPARE(b->bytes, a->bytes) ?:
						     COMPARE(a->fingerprint, b->fingerprint);
}

static const char *host_of(const struct found_path *found)
{
	return ctf_host_name(found->trace_class);
}

/* Returns an array of the entries that have a trace class. The caller frees it. */
static struct found_path **load_trace_classes(struct partition *partition,
					      struct ctf_loader *loader)
{
	struct found_path **traces = memory_zalloc(partition->count + 1, sizeof(void *)),
			  **next = traces;
	struct found_path *first = NULL;

	if (partition->count)
		qsort(partition->found, partition->count, sizeof(*first), by_path);
	for_each(found, partition->found, partition->count) {
		if (first && !compare_contents(first, found)) {
			first->copies += first->bytes == found->bytes;
			continue;
		}
		first = found;
		if (found->is_trace)
			found->trace_class = ctf_loader_add_metadata(loader, found->path,
								     found->text, found->len);
		else
			ctf_loader_report_error(loader, found->path, found->text);
		if (found->trace_class)
			*next++ = found;
	}
	return traces;
}

static int largest_host_first(const void *left, const void *right)
{
	const struct found_path *a = *(struct found_path *const *)left,
				*b = *(struct found_path *const *)right;

	return COMPARE(b->host_bytes, a->host_bytes)  ?:
		       strcmp(host_of(a), host_of(b)) ?:
							COMPARE(a, b);
}

static void sort_by_host(struct found_path **traces, size_t count)
{
	uint64_t *sums = memory_zalloc(count, sizeof(*sums));
	struct names hosts = { 0 };

	for_each(found, traces, count)
		sums[names_add(&hosts, host_of(*found))] += (*found)->bytes;
	for_each(found, traces, count)
		(*found)->host_bytes = sums[names_find(&hosts, host_of(*found))];
	qsort(traces, count, sizeof(void *), largest_host_first);
	names_free(&hosts);
	free(sums);
}

static bool can_read(const struct partition *partition, unsigned int rank,
		     const struct found_path *found)
{
	for_each(copy, found, 1 + found->copies)
		if (copy->fingerprint == partition->fingerprints[rank])
			return true;
	return false;
}

static unsigned int least_loaded(const struct partition *partition, const struct found_path *found)
{
	unsigned int size = partition->trace->comm->size, best = size;

	for (unsigned int rank = 0; rank < size; rank++)
		if ((best == size || partition->loads[rank] < partition->loads[best]) &&
		    can_read(partition, rank, found))
			best = rank;
	return best;
}

/*
 * Gives each host, largest first, to the least loaded rank that can read it. A host's traces stay
 * together if that rank can read them all.
 */
static void assign_ranks(struct partition *partition, struct found_path **traces, size_t count)
{
	unsigned int rank = 0;

	sort_by_host(traces, count);
	for (size_t i = 0; i < count; i++) {
		const struct found_path *found = traces[i];

		if (!i || strcmp(host_of(found), host_of(traces[i - 1])) != 0 ||
		    !can_read(partition, rank, found))
			rank = least_loaded(partition, found);
		partition->loads[rank] += found->bytes + 1;
		found->trace_class->owner_rank = rank;
		if (rank == partition->trace->comm->rank)
			ctf_add_stream_files(partition->trace, found->path, found->trace_class);
	}
}

/* The rank's disk may never have held a part of the trace, so this does not count as a warning. */
static void warn_no_trace_here(const struct ctf_trace *trace, const struct errmsg *errmsg)
{
	char host[HOST_NAME_MAX + 1] = "", *who;

	gethostname(host, HOST_NAME_MAX);
	who = text_format("rank %u, on %s, has no part of the trace", trace->comm->rank, host);
	trace->warn(who, errmsg->text);
	free(who);
}

bool ctf_partition_traces(struct ctf_trace *trace, const char *directory, struct errmsg *errmsg)
{
	const struct comm *comm = trace->comm;
	struct partition partition = { .trace = trace };
	struct ctf_loader loader = { .trace = trace };
	uint64_t fingerprint = fingerprint_of(directory, errmsg);
	struct found_path **traces;

	if (!comm_any(comm, fingerprint != NO_FINGERPRINT))
		return false;
	partition.fingerprints = arena_alloc(&partition.arena, comm->size * sizeof(uint64_t));
	partition.loads = arena_alloc(&partition.arena, comm->size * sizeof(uint64_t));
	partition.fingerprints[comm->rank] = fingerprint;
	comm_allreduce_sum(comm, partition.fingerprints, comm->size);
	if (fingerprint == NO_FINGERPRINT)
		warn_no_trace_here(trace, errmsg);
	else
		discover_slice(&partition, directory);
	comm_allgather(comm, &partition.arena, pack_found, &partition);
	traces = load_trace_classes(&partition, &loader);
	assign_ranks(&partition, traces, trace->trace_class_count);
	free(traces);
	arena_free(&partition.arena);
	return ctf_loader_finish(&loader, directory, errmsg);
}
