import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['build/'] },
  js.configs.recommended,
  {
    // ECMAScript 2023 is as far as Debian 12's Node.js 18 goes.
    languageOptions: { ecmaVersion: 2023, globals: globals.nodeBuiltin },
    rules: {
      eqeqeq: 'error',
      'no-unused-vars': ['error', { ignoreRestSiblings: true }],
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
];
