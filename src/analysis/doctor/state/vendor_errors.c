/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The numbers are those of libfabric's efa_errno.h. */

#include "config.h"

#include "analysis/doctor/state/vendor_errors.h"

#include "model/sink/records.h"

/* Each gives the members from `error_class` on. */
#define UNREACHABLE                                                                          \
	ERROR_UNREACHABLE, CAUSE_NETWORK,                                                    \
		"let the security group allow all traffic to and from itself, and keep the " \
		"hosts in one subnet",                                                       \
		true
#define LOST                                                                                      \
	ERROR_LOST, CAUSE_NETWORK, "check that its host is up, and read dmesg there for the NIC", \
		true
#define PEER_GONE                       \
	ERROR_OTHER, CAUSE_APPLICATION, \
		"find why the peer closed its endpoint or ended; its own output may say", true
#define MISUSE(advice) ERROR_OTHER, CAUSE_APPLICATION, advice, false
#define NIC_FAULT \
	ERROR_OTHER, CAUSE_NETWORK, "read dmesg on both hosts, and update the EFA driver", false
#define LIMIT(advice) ERROR_OTHER, CAUSE_ENVIRONMENT, advice, false
#define BAD_REMOTE \
	MISUSE("check the remote address, key and length, and that the region is still registered")

/* clang-format off */
static const struct vendor_error errors[] = {
	{ VENDOR_FLUSHED, "it was flushed from a queue that was closing or had failed", MISUSE("look for an earlier error, and finish all transfers before closing") },
	{ 2, "the queue pair had an internal error", NIC_FAULT },
	{ 3, "the NIC does not support this operation", LIMIT("use an instance type that has RDMA, or set FI_EFA_USE_DEVICE_RDMA=0") },
	{ 4, "the address handle is not valid", MISUSE("keep the peer's address inserted until its operations have ended") },
	{ 5, "the local buffer is not registered, or not under this key", MISUSE("pass the descriptor of a region that covers the buffer, and keep it open") },
	{ 6, "the message is too long for the NIC or the buffer", MISUSE("keep within the endpoint's max_msg_size, and the receive's length") },
	{ 7, "the remote address or key is not valid", BAD_REMOTE },
	{ 8, "the peer reset the connection", PEER_GONE },
	{ 9, "the peer's queue pair does not exist", PEER_GONE },
	{ VENDOR_RNR, "the receiver had no buffer ready", ERROR_RNR, CAUSE_APPLICATION, "have the receiver poll and post receives sooner, or raise FI_EFA_RX_SIZE", false },
	{ VENDOR_TOO_SHORT, "the receiver's buffer is too short", MISUSE("post receives as long as the longest message") },
	{ 12, "the peer's NIC gave an unexpected status", NIC_FAULT },
	{ VENDOR_LOST, "the peer stopped answering", LOST },
	{ 14, "the peer does not know this sender", ERROR_OTHER, CAUSE_APPLICATION, "have the peer insert this sender's address first", true },
	{ VENDOR_UNREACHABLE, "the peer never answered", UNREACHABLE },
	{ 18, "the two queue pairs differ in their features", LIMIT("use one release of libfabric, and the same FI_EFA_ settings, on all hosts") },
	{ 4105, "libfabric ran out of memory", LIMIT("give the job more memory, or keep fewer operations pending") },
	{ 4108, "libfabric has no entry left for a receive", LIMIT("keep fewer receives and unmatched messages pending") },
	{ 4109, "libfabric has no entry left for a send", LIMIT("keep fewer sends pending") },
	{ 4111, "the remote address is not in a registered region", BAD_REMOTE },
	{ 4113, "libfabric could not send its handshake", NIC_FAULT },
	{ 4124, "the peer stopped answering", LOST },
	{ 4126, "the peer's NIC answered, but its process sent no handshake", PEER_GONE },
	{ VENDOR_PEER_ABORTED, "one side aborted the transfer", ERROR_OTHER, CAUSE_APPLICATION, "keep the memory regions and endpoints of both sides open until their transfers have ended", true },
};
/* clang-format on */

const struct vendor_error *vendor_error_of(int32_t code)
{
	static const struct vendor_error unknown = {
		.advice = "run with FI_LOG_LEVEL=warn for libfabric's own account",
	};

	for_each(error, errors, COUNT_OF(errors))
		if (error->code == code)
			return error;
	return &unknown;
}
