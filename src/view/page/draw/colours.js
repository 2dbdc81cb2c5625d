// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The page's colours, which colour-blind readers can tell apart. Categories use the palette of
// Okabe and Ito, and magnitudes differ in lightness.

export const BLUE = '#0072b2';
export const ORANGE = '#e69f00';
export const GREEN = '#009e73';
export const PURPLE = '#cc79a7';
export const SKY = '#56b4e9';
export const RED = '#d55e00';
export const YELLOW = '#e5d72f';
export const GREY = '#98a0ab';

/** The colours for categories. Red is reserved for errors, and grey for "all others". */
export const PALETTE = [BLUE, ORANGE, GREEN, PURPLE, SKY, YELLOW];

/** The current theme's name, and the values of its CSS variables for drawing on a canvas. */
export const theme = {
	name: '',
	background: '',
	panel: '',
	border: '',
	foreground: '',
	muted: '',
	accent: '',
	selection: '',
	alert: '',
};

/** @param {string} name */
export function setTheme(name) {
	if (theme.name === name) return;
	document.documentElement.dataset.theme = name;

	const style = getComputedStyle(document.documentElement);

	for (const key of Object.keys(theme))
		Object.assign(theme, { [key]: style.getPropertyValue(`--${key}`) });
	theme.name = name;
}

/**
 * Returns the colour of a magnitude. A larger one has more contrast with the background.
 * @param {number} fraction From 0 to 1.
 */
export function heatColour(fraction) {
	const lightness = theme.name === 'dark' ? fraction : 1 - fraction;

	return `hsl(${225 - 55 * lightness} ${70 - 15 * lightness}% ${24 + 60 * lightness}%)`;
}

/**
 * Returns one of a few light colours, on which black text is legible.
 * @param {number} number
 */
export function pastelColour(number) {
	return ['#8ecbee', '#f3c463', '#6fcdb2', '#e2abca', '#ece47c', '#b7c0cc'][number % 6];
}
