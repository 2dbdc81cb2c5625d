/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Fuzzes the TSDL and JSON metadata parsers, and the stages after them. */

#include "ctf/metadata.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct errmsg errmsg;
	bool cut;

	ctf_trace_class_free(ctf_metadata_parse((const char *)data, size, &cut, &errmsg));
	return 0;
}
