import js from '@eslint/js';
import vue from 'eslint-plugin-vue';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default [
  { ignores: ['build/', 'console/admin/api/schema.d.ts'] },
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
  ...typescript.config({
    files: ['console/**/*.{ts,vue}'],
    extends: [typescript.configs.recommended, vue.configs['flat/essential']],
    languageOptions: { globals: globals.browser, parserOptions: { parser: typescript.parser } },
    rules: { 'no-unused-vars': 'off', 'vue/no-v-html': 'error' },
  }),
];
