// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only

import js from '@eslint/js';
import globals from 'globals';

const MARKUP = ['innerHTML', 'outerHTML', 'insertAdjacentHTML'];

export default [
	{ ignores: ['build'] },
	js.configs.recommended,
	{
		languageOptions: { globals: globals.browser },
		rules: {
			eqeqeq: 'error',
			'prefer-const': 'error',
			'no-eval': 'error',
			'no-restricted-properties': ['error', ...MARKUP.map((property) => ({ property, message: 'Text from a trace must stay text.' }))],
		},
	},
	{ files: ['test/**', 'bench/**'], languageOptions: { globals: globals.node } },
];
