/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Unit tests for `record`: parsing of values and of rank lists, buffer sizes for large nodes, and
 * the hardware counters that the software device lacks.
 */

#include "../unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/option_values.h"
#include "record/daemon/counters/hw_counters.h"
#include "record/protocol/rank_list.h"
#include "record/shm/buffer_plan.h"

#define MIB (UINT64_C(1) << 20)

static uint64_t parsed(bool (*parse)(const char *, void *, struct errmsg *), const char *text)
{
	struct errmsg errmsg;
	uint64_t value = 0;

	return parse(text, &value, &errmsg) ? value : UINT64_MAX;
}

TEST(values_take_units)
{
	static const char *const wrong[] = { "",
					     "-1",
					     "1e3",
					     "0x10",
					     "inf",
					     "nan",
					     "1.2.3",
					     " 1",
					     "1,5",
					     "1 parsec",
					     "99999999999999999999" };

	assert_int_equal(parsed(option_time, "30"), 30000000000);
	assert_int_equal(parsed(option_time, "0.3"), 300000000);
	assert_int_equal(parsed(option_time, "500ms"), 500000000);
	assert_int_equal(parsed(option_time, "2 min"), 120000000000);
	assert_int_equal(parsed(option_time, "0"), 0);
	assert_int_equal(parsed(option_positive_time, "0"), UINT64_MAX);
	assert_int_equal(parsed(option_size, "4096"), 4096);
	assert_int_equal(parsed(option_size, "512k"), 524288);
	assert_int_equal(parsed(option_size, "1.5GiB"), 1610612736);
	assert_int_equal(parsed(option_size, "0M"), UINT64_MAX);
	for (size_t i = 0; i < sizeof(wrong) / sizeof(wrong[0]); i++) {
		assert_int_equal(parsed(option_time, wrong[i]), UINT64_MAX);
		assert_int_equal(parsed(option_size, wrong[i]), UINT64_MAX);
	}
}

TEST(ranks_are_lists_of_ranges)
{
	static const char *const wrong[] = { "",    ",",     "1,", "-1",  "3-",
					     "4-2", "1-2-3", "a",  "1 2", "4294967296" };

	for (int rank = -1; rank < 40; rank++) {
		assert_int_equal(rank_list_has("0,4,16-31", rank),
				 rank == 0 || rank == 4 || (rank >= 16 && rank <= 31));
		assert_true(rank_list_has("", rank));
	}
	for (size_t i = 0; i < sizeof(wrong) / sizeof(wrong[0]); i++)
		assert_false(rank_list_is_valid(wrong[i]));
}

static void assert_ring(struct ring_geometry ring)
{
	assert_true(ring.subbuffer_count >= 2 && ring.subbuffer_size >= 8192);
	assert_int_equal(__builtin_popcountll(ring.subbuffer_count), 1);
	assert_int_equal(__builtin_popcountll(ring.subbuffer_size), 1);
}

TEST(buffers_leave_most_of_the_room)
{
	static struct record_settings settings;
	struct errmsg errmsg;
	struct buffer_plan b;

	for (int flight = 0; flight < 2; flight++) {
		settings.flight = flight;
		for (unsigned int cpus = 1; cpus <= 896; cpus++) {
			for (uint64_t room = MIB; room < 1024 * 1024 * MIB; room *= 3) {
				if (!buffer_plan_fit(&b, &settings, cpus, room, &errmsg)) {
					assert_true(room / cpus < MIB / 2 ||
						    sysconf(_SC_PAGESIZE) > 4096);
					continue;
				}
				assert_ring(b.events);
				assert_ring(b.setup);
				assert_true(cpus * (ring_size(b.events) +
						    (1 + flight) * ring_size(b.setup)) <=
					    room / 2);
				assert_true(cpus * ring_size(b.events) <= 512 * MIB);
			}
		}
	}
}

TEST(buffers_suit_a_large_node_in_docker)
{
	static struct record_settings settings;
	struct errmsg errmsg;
	struct buffer_plan b;

	assert_true(buffer_plan_fit(&b, &settings, 192, 1024 * 1024 * MIB, &errmsg));
	assert_int_equal(ring_size(b.events), 2 * MIB);
	assert_false(b.is_reduced);
	assert_true(buffer_plan_fit(&b, &settings, 192, 64 * MIB, &errmsg));
	assert_true(b.is_reduced);
	assert_false(buffer_plan_fit(&b, &settings, 192, 4 * MIB, &errmsg));
	assert_non_null(strstr(errmsg.text, "--shm-size"));

	settings.buffer_size = 24 * MIB;
	assert_true(buffer_plan_fit(&b, &settings, 192, 1024 * 1024 * MIB, &errmsg));
	assert_int_equal(ring_size(b.events), 32 * MIB);
}

/* The counters that were emitted, each as its name, its increase and a comma. */
static char emitted[256];

static void append_counter(__attribute__((unused)) const struct efa_tp_message *message,
			   const char *name, uint64_t value, uint64_t first)
{
	size_t len = strlen(emitted);

	snprintf(emitted + len, sizeof(emitted) - len, "%s %d,", name, (int)(value - first));
}

static const char *const sysfs_directories[] = { "nic", "nic/ports", "nic/ports/1",
						 "nic/ports/1/hw_counters" };
static const char *const sysfs_files[] = { "nic/ports/1/hw_counters/lifespan",
					   "nic/ports/1/hw_counters/rdma_write_bytes",
					   "nic/ports/1/hw_counters/rdma_write_wr_err",
					   "nic/ports/1/hw_counters/tx_pkts" };

static void set_counters(int value)
{
	for_each(path, sysfs_files, COUNT_OF(sysfs_files)) {
		FILE *file = fopen(*path, "w");

		assert_non_null(file);
		fprintf(file, "%d\n", value);
		fclose(file);
	}
	emitted[0] = '\0';
}

TEST(every_hardware_counter_is_sampled_but_not_all_each_second)
{
	static const struct recorder_emitter emitter = { .record_counter = append_counter };
	static struct hw_counters counters = { .emitter = &emitter };
	char top[] = "/tmp/efa-trace-test-XXXXXX";

	assert_non_null(mkdtemp(top));
	assert_int_equal(chdir(top), 0);
	for_each(path, sysfs_directories, COUNT_OF(sysfs_directories))
		assert_int_equal(mkdir(*path, 0700), 0);
	set_counters(10);
	hw_counters_add_nic(&counters, &(struct efa_tp_message){ .text = "nic" }, 1);
	assert_string_equal(emitted, "rdma_write_bytes 0,rdma_write_wr_err 0,tx_pkts 0,");
	set_counters(12);
	hw_counters_sample(&counters, false);
	assert_string_equal(emitted, "rdma_write_wr_err 2,tx_pkts 2,");
	set_counters(13);
	hw_counters_release(&counters, 1);
	assert_string_equal(emitted, "rdma_write_bytes 3,rdma_write_wr_err 3,tx_pkts 3,");

	for_each(path, sysfs_files, COUNT_OF(sysfs_files))
		unlink(*path);
	for (size_t i = COUNT_OF(sysfs_directories); i > 0; i--)
		rmdir(sysfs_directories[i - 1]);
	assert_int_equal(rmdir(top), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(values_take_units),
		cmocka_unit_test(ranks_are_lists_of_ranges),
		cmocka_unit_test(buffers_leave_most_of_the_room),
		cmocka_unit_test(buffers_suit_a_large_node_in_docker),
		cmocka_unit_test(every_hardware_counter_is_sampled_but_not_all_each_second),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
