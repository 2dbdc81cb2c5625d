/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Includes cmocka, after the headers that it needs. */

#ifndef TEST_UNIT_H
#define TEST_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

#endif /* TEST_UNIT_H */
