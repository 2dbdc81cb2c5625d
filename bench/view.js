// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Usage: node view.js SMALL-PAGE PAGE...
//
// Measures two things for each view of each PAGE, and compares them with SMALL-PAGE: the time from
// opening the file until the view is drawn, and the time per frame while zooming in to a
// microsecond and out again. At 60 Hz, a frame takes at least 16.7 ms.

import { basename } from 'node:path';
import { Viewer, launch } from '../test/view/browser.js';

const STEPS = 30;

// Runs in the page. Zooms in on the median of `data.moments`, where the page has full detail, and
// out again. Returns the frames' durations in ascending order.
async function zoomFrames(steps) {
	const { span, moments } = JSON.parse(document.getElementById('data').textContent);
	const canvas = document.querySelector('[aria-label=events]');
	const box = canvas.getBoundingClientRect();
	const times = [];
	const clientX = box.x + 170 + ((box.width - 186) * moments[moments.length >> 1]) / span;
	const deltaY = (300 * Math.log(span / 1000)) / steps;
	const frame = () => new Promise(requestAnimationFrame);

	await new Promise((done) => setTimeout(done, 300));
	await frame();
	for (let i = 0; i < 2 * steps; i++) {
		const before = performance.now();

		canvas.dispatchEvent(
			new WheelEvent('wheel', {
				clientX,
				clientY: box.y + 40,
				deltaY: i < steps ? -deltaY : deltaY,
			}),
		);
		await frame();
		times.push(performance.now() - before);
	}
	return times.sort((a, b) => a - b);
}

async function measure(browser, file, view) {
	const viewer = await Viewer.of(browser, file);
	const before = performance.now();

	await viewer.open({ view });

	const drawn = performance.now() - before;
	const frames = await viewer.page.evaluate(zoomFrames, STEPS);

	await viewer.page.close();
	if (viewer.errors.length) throw new Error(viewer.errors[0]);
	return { drawn, median: frames[STEPS], slow: frames[Math.floor(frames.length * 0.95)] };
}

const [small, ...files] = process.argv.slice(2);
const browser = await launch();
const results = [];

for (const view of ['overview', 'timeline', 'matrix', 'latency', 'nics', 'events', 'counts']) {
	const baseline = await measure(browser, small, view);

	for (const file of files) {
		const { drawn, median, slow } = await measure(browser, file, view);

		results.push({
			page: basename(file, '.html'),
			view,
			'drawn (ms)': Math.round(drawn),
			'x small': Number((drawn / baseline.drawn).toFixed(1)),
			'frame (ms)': Math.round(median),
			'x small frame': Number((median / baseline.median).toFixed(1)),
			'p95 (ms)': Math.round(slow),
		});
	}
}
await browser.close();
console.table(results);
