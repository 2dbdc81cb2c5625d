// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Usage: node drive.js TRACE PAGE CHECK...

import assert from 'node:assert/strict';
import { Viewer, launch } from './browser.js';
import * as events from './events.js';
import * as frame from './frame.js';
import * as functions from './functions.js';
import * as job from './job.js';
import * as kernel from './kernel.js';
import * as totals from './totals.js';
import { checks, file } from './truth.js';

const all = { ...events, ...frame, ...functions, ...job, ...kernel, ...totals }, browser = await launch();

try {
	const viewer = await Viewer.of(browser, file);

	for (const name of checks) {
		await all[name](viewer).catch((error) => {
			console.error(`in ${name}:`, viewer.faults);
			throw error;
		});
		assert.deepEqual(viewer.faults, []);
	}
} finally {
	await browser.close();
}
