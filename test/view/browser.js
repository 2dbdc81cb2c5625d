// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Drives a page in Chromium with the mouse and the keyboard, and reads what it shows. bench/view.js
// uses this too.

import { execSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

// The space to the left and to the right of a time axis, as in src/view/page/draw/canvas.js.
const GUTTER = 170;
const MARGIN = 16;

export function launch() {
	return chromium.launch({
		executablePath:
			process.env.CHROMIUM ??
			execSync('command -v chromium || command -v chromium-browser', {
				encoding: 'utf8',
			}).trim(),
		args: [
			'--disable-gpu',
			'--disable-quic',
			'--disable-background-networking',
			'--disable-component-update',
			'--disable-sync',
		],
	});
}

export class Viewer {
	// `errors` collects every exception, console message and dialog, and every request for
	// anything but the file itself.
	static async of(browser, file) {
		const page = await browser.newPage({
			viewport: { width: 1400, height: 900 },
			offline: true,
		});
		const viewer = Object.assign(new Viewer(), {
			page,
			url: pathToFileURL(file).href,
			errors: [],
		});

		page.setDefaultTimeout(30000);
		page.on('pageerror', (error) => viewer.errors.push(error.stack));
		page.on('console', (message) => viewer.errors.push(message.text()));
		page.on('dialog', (dialog) => viewer.errors.push(dialog.message()));
		page.on(
			'request',
			(request) => request.url().startsWith(viewer.url) || viewer.errors.push(request.url()),
		);
		return viewer;
	}

	// Opens the page with `options` in its URL fragment. An array is a time range.
	async open(options = {}) {
		const pairs = Object.entries(options).map(([name, value]) => [
			name,
			Array.isArray(value) ? value.join('_') : value,
		]);

		await this.page.goto(`${this.url}#${new URLSearchParams(pairs)}`);
		await this.page.waitForSelector('body[data-view]');
		await this.waitForFrames();
	}

	// Waits until the page has redrawn.
	waitForFrames() {
		return this.page.evaluate(
			() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
		);
	}

	async press(...keys) {
		for (const key of keys) {
			await this.page.keyboard.press(key);
			await this.waitForFrames();
		}
	}

	async click(name) {
		await this.page.getByRole('button', { name, exact: true }).first().click();
		await this.waitForFrames();
	}

	// Returns the options in the URL fragment, after the page's delay in updating it.
	async urlOptions() {
		await this.page.waitForTimeout(250);

		const options = Object.fromEntries(
			new URLSearchParams(await this.page.evaluate(() => location.hash.slice(1))),
		);

		for (const name of ['range', 'selection'])
			if (options[name]) options[name] = options[name].split('_').map(Number);
		return options;
	}

	text(selector) {
		return this.page.locator(selector).first().innerText();
	}

	views() {
		return this.page.locator('nav button').allInnerTexts();
	}

	// Returns all rows of a table. It reads each cell's title, which has the exact value.
	async table(name) {
		const table = this.page.getByRole('table', { name, exact: true });
		const more = table.locator('..').getByRole('button', { name: 'Show more' });

		while (await more.count()) await more.click();
		return table
			.locator('tbody tr')
			.evaluateAll((rows) =>
				rows.map((row) =>
					[...row.cells].map(({ title, className }) =>
						className || !title ? title : Number(title),
					),
				),
			);
	}

	// Returns the value text of each bar of a bar chart, by the bar's name.
	bars(selector) {
		return this.page
			.locator(selector)
			.first()
			.evaluate(({ children }) =>
				Object.fromEntries(
					[...children].flatMap((child, i) =>
						i % 3 ? [] : [[child.textContent, children[i + 2].textContent]],
					),
				),
			);
	}

	// Returns a canvas's box. Its at(time, y) gives the screen position of a time, y pixels
	// below the canvas's top.
	async canvas(name, [from, to] = [0, 1]) {
		const box = await this.page.getByRole('img', { name, exact: true }).boundingBox();
		const width = box.width - GUTTER - MARGIN;

		return {
			...box,
			columns: Math.floor(width / 4),
			at: (time, y) => [box.x + GUTTER + ((time - from) / (to - from)) * width, box.y + y],
		};
	}

	// Returns the title and the properties in the tooltip or the side panel.
	properties(selector) {
		return this.page.locator(selector).evaluate((box) =>
			box.hidden
				? {}
				: {
						title: box.querySelector('b, h2').textContent,
						...Object.fromEntries(
							[...box.querySelectorAll('dt')].map((name) => [
								name.textContent,
								name.nextSibling.textContent,
							]),
						),
					},
		);
	}

	async tooltip(position) {
		await this.page.mouse.move(...position);
		return this.properties('#tooltip');
	}

	// Moves the mouse down a canvas until `accepts` returns true for the tooltip.
	async findTooltip(canvas, time, accepts, step = 6) {
		for (let y = 2; y < canvas.height; y += step) {
			const tooltip = await this.tooltip(canvas.at(time, y));

			if (tooltip.title && accepts(tooltip))
				return { ...tooltip, position: canvas.at(time, y) };
		}
		throw new Error(`no such tooltip at ${time}`);
	}

	async drag(from, to) {
		await this.page.mouse.move(...from);
		await this.page.mouse.down();
		await this.page.mouse.move(...to, { steps: 3 });
		await this.page.mouse.up();
		await this.waitForFrames();
	}
}
