// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Usage: node drive.js TRACE PAGE CHECK...
//
// Opens PAGE, which was made from TRACE, and runs each CHECK on it. A check is a function that one
// of the modules below exports. It also fails if the page reports an error.

import assert from 'node:assert/strict';
import { Viewer, launch } from './browser.js';
import * as events from './events.js';
import * as navigation from './navigation.js';
import * as functions from './functions.js';
import * as job from './job.js';
import * as kernel from './kernel.js';
import * as totals from './totals.js';
import { checks, file } from './expected.js';

const allChecks = { ...events, ...navigation, ...functions, ...job, ...kernel, ...totals };
const browser = await launch();

try {
	const viewer = await Viewer.of(browser, file);

	for (const name of checks) {
		await allChecks[name](viewer).catch((error) => {
			console.error(`in ${name}:`, viewer.errors);
			throw error;
		});
		assert.deepEqual(viewer.errors, []);
	}
} finally {
	await browser.close();
}
