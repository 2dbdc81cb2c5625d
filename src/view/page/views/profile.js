// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// What the views of function tracing share.

import { byNumber, data } from '../core/data.js';

/** @import {Profile} from '../core/data-types.js' */

/** Undefined without function tracing, but the views that use it are then not available. */
export const profile = /** @type {Profile} */ (data.profile);

export const functionsByNumber = byNumber(data.profile?.functions ?? []);

/** @param {number} callee */
export function functionName(callee) {
	return functionsByNumber.get(callee)?.name ?? '(unlisted function)';
}
