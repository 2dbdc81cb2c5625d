/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The software device's only output. */

#ifndef SOFT_WARN_H
#define SOFT_WARN_H

/* Prints one line on stderr. Use it only when the device cannot do what it was asked to. */
void soft_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif /* SOFT_WARN_H */
