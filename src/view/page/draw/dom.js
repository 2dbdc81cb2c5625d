// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Helpers that build DOM elements. Strings always become text nodes, so text from a trace is never
// parsed as HTML.

/**
 * The content of an element. null and false are skipped, which allows `condition && child`.
 * @typedef {Node | string | null | false} Child
 */

/**
 * Pairs of a name and a value.
 * @typedef {[string, Child][]} Properties
 */

/**
 * The content of a tooltip.
 * @typedef {{title: string, properties: Properties}} Tooltip
 */

/**
 * Creates an element.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} [properties] DOM properties to assign, or a
 *   string that is the class name.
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

/**
 * Returns an element that is already in the document.
 * @param {string} selector
 */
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

/** @param {Properties} properties A property whose value is null or false is left out. */
export function propertyList(properties) {
	return el(
		'dl',
		{},
		...properties.flatMap(([name, value]) =>
			value === null || value === false ? [] : [el('dt', {}, name), el('dd', {}, value)],
		),
	);
}

/**
 * Returns a small square of the colour.
 * @param {string} colour
 */
export function swatch(colour) {
	const element = el('i', 'swatch');

	element.style.background = colour;
	return element;
}

/** @param {{name: string, colour: string}[]} entries */
export function legend(entries) {
	return el(
		'span',
		'legend',
		...entries.map(({ name, colour }) => el('span', {}, swatch(colour), name)),
	);
}

/**
 * Returns a chart with one horizontal bar for each entry.
 * @param {{name: string, value: number, text: string, colour: string}[]} entries
 */
export function barChart(entries) {
	const max = Math.max(...entries.map(({ value }) => value));

	return el(
		'div',
		'bars',
		...entries.flatMap(({ name, value, text, colour }) => {
			const bar = el('i', { title: `${name}: ${text}` });

			Object.assign(bar.style, {
				width: value > 0 ? `max(1px, ${(100 * value) / max}%)` : '0',
				background: colour,
			});
			return [el('span', { title: name }, name), bar, el('span', {}, text)];
		}),
	);
}

/**
 * Returns a function that replaces the element's children, but only if the `key` that it is given
 * differs from that of the previous call.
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
 * Shows the tooltip next to the mouse pointer.
 * @param {Tooltip | null} tooltip null hides the tooltip.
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
