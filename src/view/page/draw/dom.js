// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Elements. Text only ever goes in as a text node.

/** @typedef {Node | string | null | false} Child */
/** @typedef {[string, Child][]} Properties */
/** @typedef {{title: string, properties: Properties}} Tooltip */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} [properties] or its class
 * @param {Child[]} children
 */
export function el(tag, properties = {}, ...children) {
	const element = document.createElement(tag);

	Object.assign(element, typeof properties === 'string' ? { className: properties } : properties);
	setChildren(element, ...children);
	return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function setChildren(element, ...children) {
	element.replaceChildren(...children.filter((child) => child !== null && child !== false));
}

/** @param {string} selector of a part of index.html */
export function pageElement(selector) {
	return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * @param {string} text
 * @param {() => void} onclick
 */
export function button(text, onclick, title = '') {
	return el('button', { onclick, title }, text);
}

/** @param {Properties} properties those without a value are left out */
export function propertyList(properties) {
	return el('dl', {}, ...properties.flatMap(([name, value]) => (value === null || value === false ? [] : [el('dt', {}, name), el('dd', {}, value)])));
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
	const max = Math.max(...entries.map(({ value }) => value));

	return el('div', 'bars', ...entries.flatMap(({ name, value, text, colour }) => {
		const bar = el('i', { title: `${name}: ${text}` });

		Object.assign(bar.style, { width: value > 0 ? `max(1px, ${(100 * value) / max}%)` : '0', background: colour });
		return [el('span', { title: name }, name), bar, el('span', {}, text)];
	}));
}

/**
 * Returns a function that fills `element` anew only when its `key` has changed.
 * @param {Element} element
 */
export function cachedRenderer(element) {
	let renderedKey = '';

	return (/** @type {unknown} */ key, /** @type {() => Child[]} */ createChildren) => {
		if (renderedKey === JSON.stringify([key])) return;
		renderedKey = JSON.stringify([key]);
		setChildren(element, ...createChildren());
	};
}

/**
 * @param {Tooltip | null} tooltip
 * @param {MouseEvent} [event]
 */
export function showTooltip(tooltip, event) {
	const element = pageElement('#tooltip');

	element.hidden = !tooltip;
	if (!tooltip || !event) return;
	setChildren(element, el('b', {}, tooltip.title), propertyList(tooltip.properties));
	Object.assign(element.style, { left: '0', top: '0' });

	const { width, height } = element.getBoundingClientRect();

	element.style.left = `${event.clientX + (event.clientX + width + 20 > innerWidth ? -width - 12 : 14)}px`;
	element.style.top = `${Math.min(event.clientY + 14, innerHeight - height - 6)}px`;
}
