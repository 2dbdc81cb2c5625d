/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The layouts of libfabric's prov/efa/docs/efa_rdm_protocol_v4.md, as one table. */

#include "verbs/rdm_header.h"

#include <string.h>

#define PROTOCOL_VERSION 4

/* Every header starts with a byte of type, a byte of version, and 16 bits of flags. */
#define BASE_SIZE 4
#define FIRST_REQ_TYPE 64
#define FLAG_RAW_ADDRESS 0x1

/* The size of one remote buffer in a REQ packet: address, length and key. */
#define RMA_IOV_SIZE 24

/* Offsets in the optional raw address header, which holds a length, GID, QPN, padding and qkey. */
#define RAW_GID 4
#define RAW_QKEY 24

/*
 * A PEER_ERROR packet has an `op_id`, and a `ref_kind` that says what kind of ID that is. With
 * REF_OPE_INDEX it is a send_id or a recv_id, and the header does not say which.
 */
#define PEER_ERROR_TYPE 12
#define PEER_ERROR_OP_ID 4
#define PEER_ERROR_REF_KIND 8
#define REF_MSG_ID 1
#define REF_MSG_ID_SKIP 2

/* The mandatory header of one packet type. */
struct efa_tp_rdm_layout {
	uint8_t size;
	/* The enum efa_tp_kind of the operation whose posting sends this type, or 0. */
	uint8_t kind;
	/* The offset of each field in bytes, or 0 if the type lacks the field. */
	uint8_t msg_id, send_id, recv_id, tag, rma_count;
};

/* A MSGRTM type, and its TAGRTM type, which has the next number and appends the tag. */
#define RTM(type, size, send_id)                             \
	[type] = { size, EFA_TP_SEND, 4, send_id, 0, 0, 0 }, \
	[(type) + 1] = { (size) + 8, EFA_TP_SEND, 4, send_id, 0, size, 0 }

/* clang-format off */
static const struct efa_tp_rdm_layout layouts[256] = {
	/*        size kind          msg send recv tag rma */
	[3]   = { 24, EFA_TP_RECV,   0,  8,  12, 0, 0 },	/* CTS */
	[4]   = { 24, 0,             0,  0,   4, 0, 0 },	/* CTSDATA */
	[5]   = { 24, 0,             0, 12,   8, 0, 0 },	/* READRSP */
	[7]   = { 16, 0,             0,  4,   8, 0, 0 },	/* EOR */
	[8]   = { 24, 0,             0,  0,  12, 0, 0 },	/* ATOMRSP */
	[9]   = {  8, 0,             0,  0,   0, 0, 0 },	/* HANDSHAKE */
	[10]  = { 16, EFA_TP_RECV,   8,  4,   0, 0, 0 },	/* RECEIPT */
	[11]  = { 16, EFA_TP_RECV,   0,  4,   8, 0, 0 },	/* READ_NACK */
	[12]  = { 20, 0,             0,  0,   0, 0, 0 },	/* PEER_ERROR */
	[70]  = {  8, EFA_TP_WRITE,  0,  0,   0, 0, 4 },	/* EAGER_RTW */
	[71]  = { 24, EFA_TP_WRITE,  0, 16,   0, 0, 4 },	/* LONGCTS_RTW */
	[72]  = { 24, EFA_TP_READ,   0,  0,  16, 0, 4 },	/* SHORT_RTR */
	[73]  = { 24, EFA_TP_READ,   0,  0,  16, 0, 4 },	/* LONGCTS_RTR */
	[74]  = { 24, EFA_TP_ATOMIC, 4,  0,   0, 0, 8 },	/* WRITE_RTA */
	[75]  = { 24, EFA_TP_ATOMIC, 4,  0,  20, 0, 8 },	/* FETCH_RTA */
	[76]  = { 24, EFA_TP_ATOMIC, 4,  0,  20, 0, 8 },	/* COMPARE_RTA */
	[130] = { 24, EFA_TP_WRITE,  0, 16,   0, 0, 4 },	/* LONGREAD_RTW */
	[139] = { 16, EFA_TP_WRITE,  0,  8,   0, 0, 4 },	/* DC_EAGER_RTW */
	[140] = { 24, EFA_TP_WRITE,  0, 16,   0, 0, 4 },	/* DC_LONGCTS_RTW */
	[141] = { 24, EFA_TP_ATOMIC, 4, 20,   0, 0, 8 },	/* DC_WRITE_RTA */
	RTM(64, 8, 0),	/* EAGER */
	RTM(66, 24, 0),	/* MEDIUM */
	RTM(68, 24, 16),	/* LONGCTS */
	RTM(128, 24, 16),	/* LONGREAD */
	RTM(133, 16, 8),	/* DC_EAGER */
	RTM(135, 32, 8),	/* DC_MEDIUM */
	RTM(137, 24, 16),	/* DC_LONGCTS */
	RTM(145, 40, 16),	/* RUNTREAD */
};
/* clang-format on */

/* Returns EFA_TP_NONE32 for offset 0. The protocol is little-endian, like every host with EFA. */
static uint32_t read_u32(const uint8_t *header, size_t offset)
{
	uint32_t value = EFA_TP_NONE32;

	if (offset)
		memcpy(&value, header + offset, sizeof(value));
	return value;
}

static const struct efa_tp_rdm_layout *layout_of(const uint8_t *header, size_t len)
{
	if (len < BASE_SIZE || header[1] != PROTOCOL_VERSION || len < layouts[header[0]].size)
		return NULL;
	return &layouts[header[0]];
}

static uint32_t withdrawn_msg_id(const uint8_t *header)
{
	uint32_t ref_kind = read_u32(header, PEER_ERROR_REF_KIND);

	return ref_kind == REF_MSG_ID || ref_kind == REF_MSG_ID_SKIP ?
		       read_u32(header, PEER_ERROR_OP_ID) :
		       EFA_TP_NONE32;
}

void efa_tp_rdm_header_parse(struct efa_tp_packet *pkt, const uint8_t *header, size_t len)
{
	const struct efa_tp_rdm_layout *layout = layout_of(header, len);

	if (!layout)
		return;
	pkt->type = header[0];
	pkt->msg_id = header[0] == PEER_ERROR_TYPE ? withdrawn_msg_id(header) :
						     read_u32(header, layout->msg_id);
	pkt->send_id = read_u32(header, layout->send_id);
	pkt->recv_id = read_u32(header, layout->recv_id);
	if (layout->tag)
		memcpy(&pkt->tag, header + layout->tag, sizeof(pkt->tag));
}

bool efa_tp_rdm_header_source(struct efa_tp_packet *pkt, const uint8_t *header, size_t len)
{
	const struct efa_tp_rdm_layout *layout = layout_of(header, len);
	size_t raw;

	if (!layout || !layout->size || header[0] < FIRST_REQ_TYPE ||
	    !(header[2] & FLAG_RAW_ADDRESS))
		return false;
	raw = layout->size;
	if (layout->rma_count)
		raw += (size_t)read_u32(header, layout->rma_count) * RMA_IOV_SIZE;
	if (raw + RAW_QKEY + sizeof(pkt->qkey) > len)
		return false;
	memcpy(pkt->gid, header + raw + RAW_GID, sizeof(pkt->gid));
	pkt->qkey = read_u32(header, raw + RAW_QKEY);
	return true;
}

bool efa_tp_rdm_type_sent_by(uint8_t type, enum efa_tp_kind kind)
{
	return layouts[type].kind == kind;
}
