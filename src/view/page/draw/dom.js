// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Elements. Text only ever goes in as a text node.

/** @typedef {Node | string | null | false} Child */
/** @typedef {[string, Child][]} Facts */
/** @typedef {{title: string, facts: Facts}} Tip */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} [properties] or its class
 * @param {Child[]} children
 */
export function el(tag, properties = {}, ...children) {
	const element = document.createElement(tag);

	Object.assign(element, typeof properties === 'string' ? { className: properties } : properties);
	fill(element, ...children);
	return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
	element.replaceChildren(...children.filter((child) => child !== null && child !== false));
}

/** @param {string} selector of a part of index.html */
export function part(selector) {
	return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * @param {string} text
 * @param {() => void} onclick
 */
export function button(text, onclick, title = '') {
	return el('button', { onclick, title }, text);
}

/** @param {Facts} facts those without a value are left out */
export function factList(facts) {
	return el('dl', {}, ...facts.flatMap(([name, value]) => (value === null || value === false ? [] : [el('dt', {}, name), el('dd', {}, value)])));
}

/** @param {string} colour */
export function swatch(colour) {
	const element = el('i', 'swatch');

	element.style.background = colour;
	return element;
}

/** @param {{name: string, colour: string}[]} entries */
export function legend(entries) {
	return el('span', 'legend', ...entries.map(({ name, colour }) => el('span', {}, swatch(colour), name)));
}

/**
 * A chart of one bar for each entry.
 * @param {{name: string, value: number, text: string, colour: string}[]} entries
 */
export function barChart(entries) {
	const most = Math.max(...entries.map(({ value }) => value));

	return el('div', 'bars', ...entries.flatMap(({ name, value, text, colour }) => {
		const bar = el('i', { title: `${name}: ${text}` });

		Object.assign(bar.style, { width: value > 0 ? `max(1px, ${(100 * value) / most}%)` : '0', background: colour });
		return [el('span', { title: name }, name), bar, el('span', {}, text)];
	}));
}

/**
 * Returns a function that fills `element` anew only when its `key` has changed.
 * @param {Element} element
 */
export function refiller(element) {
	let shown = '';

	return (/** @type {unknown} */ key, /** @type {() => Child[]} */ make) => {
		if (shown === JSON.stringify([key])) return;
		shown = JSON.stringify([key]);
		fill(element, ...make());
	};
}

/**
 * @param {Tip | null} tip
 * @param {MouseEvent} [at]
 */
export function showTip(tip, at) {
	const box = part('#tip');

	box.hidden = !tip;
	if (!tip || !at) return;
	fill(box, el('b', {}, tip.title), factList(tip.facts));
	Object.assign(box.style, { left: '0', top: '0' });

	const { width, height } = box.getBoundingClientRect();

	box.style.left = `${at.clientX + (at.clientX + width + 20 > innerWidth ? -width - 12 : 14)}px`;
	box.style.top = `${Math.min(at.clientY + 14, innerHeight - height - 6)}px`;
}
