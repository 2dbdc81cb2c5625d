/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints a list of messages, or one message with each of its steps. */

#ifndef COMMANDS_MESSAGES_H
#define COMMANDS_MESSAGES_H

#include "analysis/message_detail.h"
#include "analysis/message_list.h"
#include "output/format/printer.h"

/* `is_part` is whether --where, --begin or --end has left out some messages. */
void messages_print_list(const struct job *job, const struct message_list *list, bool is_part,
			 enum format format);
void messages_print_detail(const struct message_detail *detail, enum format format);

#endif /* COMMANDS_MESSAGES_H */
