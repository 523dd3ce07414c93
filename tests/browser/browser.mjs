// Debian's Chromium, and the steps that an operator takes in the console.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { after, afterEach, before } from 'node:test';
import { chromium } from 'playwright-core';
import { LOOPBACK, SQLITE } from '../support/destinations.mjs';
import { Installation, eventually } from '../support/index.mjs';

export const OWNER = { name: 'olivia', password: 'correct horse battery' };
/** It would show as an element, and run, if it were taken for HTML. */
export const MARKUP = '<img src=x onerror=alert(1)><b>hi</b>';

export function launch() {
  const executablePath = process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, 'chromium')).find(existsSync);
  assert.ok(executablePath, 'chromium is not on PATH');
  return chromium.launch({ executablePath });
}

/** A page with cookies of its own. `faults` gathers script errors, alerts, CSP reports and requests to other origins. */
export async function newPage(browser, baseURL, options) {
  const page = await browser.newPage({ baseURL, locale: 'en-US', timezoneId: 'Europe/Berlin', reducedMotion: 'reduce', ...options });
  const faults = [];
  page.setDefaultTimeout(20_000);
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('dialog', (dialog) => dialog.dismiss() && faults.push(`a dialog: ${dialog.message()}`));
  page.on('console', (message) => {
    // The browser logs each refusal too, and tests cause some on purpose.
    if (message.type() === 'error' && !message.text().startsWith('Failed to load resource')) faults.push(message.text());
  });
  page.on('request', (request) => new URL(request.url()).origin === baseURL || faults.push(request.url()));
  return { page, faults };
}

/** Waits until an element's text has each of these parts. */
export function shows(locator, ...parts) {
  return eventually(async () => {
    const text = (await locator.innerText()).replace(/\s+/g, ' ');
    for (const part of parts) assert.ok(text.includes(part), `"${part}" is not in "${text}"`);
  });
}

export const button = (within, name) => within.getByRole('button', { name, exact: true });
export const link = (within, name) => within.getByRole('link', { name, exact: true });
const field = (within, label) => within.getByLabel(new RegExp(`^\\*?${label}$`)).and(within.locator('input, textarea'));

export class Operator {
  static async arrive(browser, server, options) {
    const { page, faults } = await newPage(browser, server.url, { viewport: { width: 1440, height: 1000 }, ...options });
    return Object.assign(new Operator(), { page, faults, server, dialog: page.getByRole('dialog').and(page.locator('.el-overlay-dialog')) });
  }

  /** Follows the link that the server printed. */
  async setUp() {
    const [, url] = await this.server.child.printed(/Set up the first owner: (\S+)\s/);
    await this.signIn(OWNER, url);
  }

  /** With the keyboard alone. */
  async signIn({ name, password }, url = '/admin/') {
    await this.page.goto(url);
    await this.page.locator('input:focus').fill(name);
    await this.page.keyboard.press('Tab');
    await this.page.keyboard.type(password);
    await this.page.keyboard.press('Enter');
    await shows(this.page.getByRole('banner'), name);
  }

  async useZone(name) {
    await Promise.all([this.page.waitForEvent('load'), this.#pickFrom(this.page.getByLabel('Time zone'), name)]);
  }

  /** Follows links by their names. */
  async go(...names) {
    for (const name of names) await link(this.page, name).first().click();
  }

  card(title) {
    return this.page.getByRole('region', { name: title, exact: true });
  }

  row(text) {
    return this.page.getByRole('row').filter({ hasText: text });
  }

  /** Fills fields by their labels: `true` flips a switch, and a list goes in item by item. */
  async fill(values, within = this.dialog) {
    for (const [label, value] of Object.entries(values)) {
      const input = field(within, label);
      if (value === true) await input.press('Enter');
      else if (Array.isArray(value)) await input.pressSequentially(`${value.join('\n')}\n`);
      else if (await input.evaluate((element) => element.readOnly)) await this.#choose(input, value);
      else await input.fill(String(value)).then(() => input.press('Tab'));
    }
  }

  async #choose(select, name) {
    await select.press('Enter');
    await this.page.getByRole('option', { name, exact: true }).click();
  }

  /** Chooses from a list that is searched by typing. */
  pick(label, name, within = this.dialog) {
    return this.#pickFrom(field(within, label), name);
  }

  async #pickFrom(select, name) {
    await select.fill(name);
    await this.page.getByRole('option', { name, exact: true }).click();
  }

  attach(text, name = 'list.csv') {
    return this.dialog.locator('[type=file]').setInputFiles({ name, mimeType: 'text/csv', buffer: Buffer.from(text) });
  }

  async open(action, values, within = this.page) {
    await button(within, action).click();
    await this.fill(values);
  }

  /** Asks for the total, and checks it. */
  async total(...parts) {
    await button(this.dialog, 'Show the total').click();
    await shows(this.dialog, ...parts);
  }

  async confirm(name = 'Save') {
    await button(this.dialog, name).click();
    await eventually(async () => assert.deepEqual(await this.dialog.allInnerTexts(), []));
  }

  /** Confirms a dialog, and checks what it says instead of closing. */
  async attempt(name, ...parts) {
    await button(this.dialog, name).click();
    await shows(this.dialog, ...parts);
  }

  /** Opens a dialog, fills it and confirms it. */
  async submit(action, values, { confirm, within } = {}) {
    await this.open(action, values, within);
    await this.confirm(confirm);
  }

  /** Confirms a dialog that makes a secret, and returns the secret. */
  async takeSecret(confirm = 'Save') {
    await button(this.dialog, confirm).click();
    const secret = await this.dialog.locator('code').innerText();
    await this.confirm('Close');
    return secret;
  }

  async search(values) {
    await this.fill(values, this.page.getByRole('search'));
    await button(this.page, 'Search').click();
  }

  /** The lines of the file that a button saves. */
  async download(name) {
    const [file] = await Promise.all([this.page.waitForEvent('download'), button(this.page, name).click()]);
    return readFileSync(await file.path(), 'utf8').trim().split(/\r?\n/);
  }
}

/** Gives a suite a new installation and an operator's browser, and fails any test in which the page has a fault. */
export function withConsole(use) {
  const site = new Installation(SQLITE);
  let browser, operator;
  before(async () => {
    [browser] = await Promise.all([launch(), site.open(LOOPBACK)]);
    operator = await Operator.arrive(browser, site.server);
    await use({ browser, site, app: site.defaultApp(), operator, page: operator.page });
  });
  afterEach(() => assert.deepEqual(operator.faults, []));
  after(() => Promise.all([browser?.close(), site.close()]));
}
