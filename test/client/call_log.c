/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The call log, which has a line for each accepted call and for each completion. */

#include "client.h"

#include <fcntl.h>
#include <stdarg.h>

static int file;

void call_log_open(void)
{
	file = open(options.call_log, O_WRONLY | O_CREAT | O_APPEND, 0644);
	require(file >= 0);
}

void log_call(const char *event, const char *format, ...)
{
	char line[256];
	int len = snprintf(line, sizeof(line), "%d %s ", getpid(), event);
	va_list args;

	va_start(args, format);
	len += vsnprintf(line + len, sizeof(line) - len - 1, format, args);
	va_end(args);
	line[len++] = '\n';
	require(write(file, line, len) == len);
}

void log_send(const struct resources *res, const struct op *op, int flags, size_t len, uint64_t tag,
	      uint64_t data)
{
	log_call("send", "0x%" PRIXPTR " 0x%X %d %zu 0x%" PRIX64 " 0x%" PRIX64, (uintptr_t)op,
		 flags | (op ? 0 : INJECT | SILENT), (int)res->peer, len, tag, data);
}

void log_recv(const struct op *op, int flags, size_t len, uint64_t tag, uint64_t ignore)
{
	log_call("recv", "0x%" PRIXPTR " 0x%X -1 %zu 0x%" PRIX64 " 0x%" PRIX64, (uintptr_t)op,
		 flags, len, tag, ignore);
}

void log_rma(const char *event, const struct resources *res, const struct op *op, int flags,
	     size_t len, size_t offset, const char *more)
{
	log_call(event, "0x%" PRIXPTR " 0x%X %d %zu 0x%" PRIX64 " 0x%" PRIX64 "%s", (uintptr_t)op,
		 flags | (op ? 0 : INJECT | SILENT), (int)res->peer, len, res->addr + offset,
		 res->key, more);
}
