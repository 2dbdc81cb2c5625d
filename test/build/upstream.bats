# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The 14 upstream events match those of libfabric 2.6, down to each field's type and base.

load ../lib
load ../session
load build
load program

setup_file() {
	efa_tp_flags "$BUILD" --cflags --libs
	compile gcc "$BATS_TEST_DIRNAME/upstream.c" "${FLAGS[@]}" -o "$BATS_FILE_TMPDIR/upstream"
	start_daemon
}

teardown_file() {
	stop_daemon
}

# record [ARGUMENTS OF enable-event]
record() {
	start_session "$@"
	timeout 60 "$BATS_FILE_TMPDIR/upstream"
	stop_session
}

# Prints each event's log level and field types: x is hexadecimal, u unsigned, s signed.
classes() {
	babeltrace2 "$TRACE" --component sink.text.details --params 'color="never",with-data=no' |
		sed -nE '/^ *Event class/,$ {
			s/^ *Event class .efa:(\w+).*/@\1/p
			s/^ *Log level: / /p
			s/^ *(\w+): String$/ \1:string/p
			s/^ *(\w+): Unsigned enumeration \(([0-9]+)-bit.*/ \1:enum\2/p
			s/^ *(\w+): Unsigned integer \(([0-9]+)-bit, Base 16\)/ \1:ux\2/p
			s/^ *(\w+): Unsigned integer \(([0-9]+)-bit, Base 10\)/ \1:u\2/p
			s/^ *(\w+): Signed integer \(([0-9]+)-bit, Base 16\)/ \1:sx\2/p
			s/^ *(\w+): Signed integer \(([0-9]+)-bit, Base 10\)/ \1:s\2/p
		}' | tr -d '\n' | tr @ '\n' | grep . | LC_ALL=C sort -u
}

@test "each argument is recorded in its own field" {
	record
	diff - <(events_without_context) <<-'END'
		send_begin_msg_context msg_ctx=0xA1 addr=0xA2
		recv_begin_msg_context msg_ctx=0xB1 addr=0xB2
		read_begin_msg_context msg_ctx=0xC1 addr=0xC2
		write_begin_msg_context msg_ctx=0xD1 addr=0xFFFFFFFFFFFFFFFF
		post_send wr_id=0xA3 context=0xA4
		post_recv wr_id=0xB3 context=0xB4
		post_read wr_id=0xC3 context=0xC4
		post_write wr_id=0xD3 context=0xD4
		handle_tx_completion wr_id=0xE1
		handle_rx_completion wr_id=0xE2
		handle_completion wr_id=0xE3 opcode=0x80
		data_path_direct_post_recv dev_name=efa_0 wr_id=5000000001 qp_num=11 num_sge=12
		data_path_direct_post_send dev_name=efa_1 wr_id=5000000002 op_type=EFA_IO_SEND src_qp_num=21 dst_qp_num=22 ah_num=23 length=24
		data_path_direct_post_send dev_name=efa_1 wr_id=5000000002 op_type=EFA_IO_RDMA_READ src_qp_num=21 dst_qp_num=22 ah_num=23 length=24
		data_path_direct_post_send dev_name=efa_1 wr_id=5000000002 op_type=EFA_IO_RDMA_WRITE src_qp_num=21 dst_qp_num=22 ah_num=23 length=24
		data_path_direct_process_completion dev_name=efa_2 wr_id=5000000003 status=13 opcode=30 src_qp_num=31 dst_qp_num=32 ah_num=33 length=34
	END
}

@test "each event has its field types, and log level INFO" {
	record
	diff - <(classes | grep -Ev '^(op|wait|packet|setup|record|count|mpi)_') <<-'END'
		data_path_direct_post_recv Info dev_name:string wr_id:u64 qp_num:u32 num_sge:s32
		data_path_direct_post_send Info dev_name:string wr_id:u64 op_type:enum8 src_qp_num:u32 dst_qp_num:u32 ah_num:u16 length:u32
		data_path_direct_process_completion Info dev_name:string wr_id:u64 status:s32 opcode:s32 src_qp_num:u32 dst_qp_num:u32 ah_num:u16 length:u32
		handle_completion Info wr_id:ux64 opcode:sx32
		handle_rx_completion Info wr_id:ux64
		handle_tx_completion Info wr_id:ux64
		post_read Info wr_id:ux64 context:ux64
		post_recv Info wr_id:ux64 context:ux64
		post_send Info wr_id:ux64 context:ux64
		post_write Info wr_id:ux64 context:ux64
		read_begin_msg_context Info msg_ctx:ux64 addr:ux64
		recv_begin_msg_context Info msg_ctx:ux64 addr:ux64
		send_begin_msg_context Info msg_ctx:ux64 addr:ux64
		write_begin_msg_context Info msg_ctx:ux64 addr:ux64
	END
}

@test "events that share a class can be enabled separately" {
	record efa:post_read
	same "$(events_without_context)" "post_read wr_id=0xC3 context=0xC4"
}
