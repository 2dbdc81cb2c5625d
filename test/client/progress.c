/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads completions, in any CQ format and with any of the read calls, and logs them. */

#include "client.h"

#define BATCH 4
#define MAX_OPS 65536

struct op *new_op(bool receive)
{
	static struct op ops[MAX_OPS];
	static atomic_uint used;
	struct op *op = &ops[used++ % MAX_OPS];

	*op = (struct op){ .receive = receive };
	return op;
}

static void on_completion(struct resources *res, const struct fi_cq_tagged_entry *entry,
			  fi_addr_t source)
{
	uint64_t data = entry->flags & FI_REMOTE_CQ_DATA ? entry->data : 0;
	struct op *op = entry->op_context;

	if (entry->flags & FI_REMOTE_WRITE) {
		log_call("remote_write", "%zu 0x%" PRIX64, entry->len, data);
		res->write_data += data;
		res->writes++;
		return;
	}
	require(op);
	if (!op->receive)
		log_call("sent", "0x%" PRIXPTR, (uintptr_t)op);
	else if (options.format == FI_CQ_FORMAT_CONTEXT)
		log_call("received", "0x%" PRIXPTR " %d -1 0x0", (uintptr_t)op, (int)source);
	else
		log_call("received", "0x%" PRIXPTR " %d %zu 0x%" PRIX64, (uintptr_t)op, (int)source,
			 entry->len, data);
	op->entry = *entry;
	op->completions++;
}

static void on_error(struct resources *res)
{
	struct fi_cq_err_entry entry[2] = { 0 };
	ssize_t count = fi_cq_readerr(res->cq, entry, 0);
	struct op *op = entry->op_context;

	if (count == -FI_EAGAIN)
		return;
	require(count == 1);
	log_call("error", "0x%" PRIXPTR " %d %d", (uintptr_t)op, entry->err, entry->prov_errno);
	if (op) {
		op->error = entry->err;
		op->vendor = entry->prov_errno;
		op->completions++;
	}
}

static ssize_t read_some(struct resources *res, void *entries, fi_addr_t *sources)
{
	if (options.block && options.from)
		return fi_cq_sreadfrom(res->cq, entries, BATCH, sources, NULL, 1);
	if (options.block)
		return fi_cq_sread(res->cq, entries, BATCH, NULL, 1);
	if (options.from)
		return fi_cq_readfrom(res->cq, entries, BATCH, sources);
	return fi_cq_read(res->cq, entries, BATCH);
}

void progress(struct resources *res)
{
	static const size_t sizes[] = { 0, sizeof(struct fi_cq_entry),
					sizeof(struct fi_cq_msg_entry),
					sizeof(struct fi_cq_data_entry),
					sizeof(struct fi_cq_tagged_entry) };
	struct fi_cq_tagged_entry entries[BATCH];
	fi_addr_t sources[BATCH] = { 0 };
	ssize_t count = read_some(res, entries, sources);

	if (count == -FI_EAVAIL)
		on_error(res);
	else if (count != -FI_EAGAIN && count != -FI_ETIMEDOUT && count != -FI_EINTR)
		check(count);
	for (ssize_t i = 0; i < count; i++) {
		struct fi_cq_tagged_entry entry = { 0 };

		memcpy(&entry, (char *)entries + i * sizes[options.format], sizes[options.format]);
		on_completion(res, &entry, options.from ? sources[i] : FI_ADDR_NOTAVAIL);
	}
}

void await(struct resources *res, struct op *op)
{
	while (!op->completions)
		progress(res);
}

void await_success(struct resources *res, struct op *op)
{
	await(res, op);
	check(-op->error);
}
