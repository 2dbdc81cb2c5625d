/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints a line for each EFA NIC: its name, its attributes, and a word for each capability. */

#include <stdio.h>

#include <infiniband/efadv.h>

/* Indexed by bit of efadv_device_attr's device_caps. Older headers lack the later bits. */
static const char *const capabilities[] = { "read", "rnr", "sgid", "write", "unsolicited" };

static void describe(struct ibv_context *context)
{
	struct efadv_device_attr efa;
	struct ibv_device_attr attr;

	if (efadv_query_device(context, &efa, sizeof(efa)) || ibv_query_device(context, &attr))
		return;
	printf("%s part=%#x firmware=%s send_queue=%u receive_queue=%u inline=%u",
	       context->device->name, attr.vendor_part_id, attr.fw_ver, efa.max_sq_wr,
	       efa.max_rq_wr, efa.inline_buf_size);
	for (size_t bit = 0; bit < sizeof(capabilities) / sizeof(capabilities[0]); bit++)
		if (efa.device_caps >> bit & 1)
			printf(" %s", capabilities[bit]);
	puts(context->num_comp_vectors > 1 ? " interrupts" : "");
}

int main(void)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);

	if (!devices)
		return 0;
	for (struct ibv_device **device = devices; *device; device++) {
		struct ibv_context *context = ibv_open_device(*device);

		if (context) {
			describe(context);
			ibv_close_device(context);
		}
	}
	ibv_free_device_list(devices);
	return 0;
}
