// Ways to run tests once for each database in TEST_DATABASES.
import { after, before, describe } from 'node:test';
import { databases } from './databases.mjs';
import { Installation } from './installation.mjs';

/**
 * Calls `define(database)` in a suite for each of the databases `on`. A suite's tests run side by
 * side, so that those which wait for the clock wait together, unless `concurrency` is 1.
 */
export function forEachDatabase(title, define, { on = databases, concurrency = 8 } = {}) {
  for (const database of on) describe(`${title} on ${database.kind}`, { concurrency }, () => define(database));
}

/**
 * The same, but calls `define(site)` with an installation that the suite's tests share, each in its
 * own `site.newApp()`. Also takes `nodes`, `flags` and `env`. The books are audited at the end.
 */
export function suite(title, define, { on, concurrency, ...settings } = {}) {
  const defineWithSite = (database) => {
    const site = new Installation(database);
    before(() => site.open(settings));
    after(() => site.close());
    define(site);
  };
  forEachDatabase(title, defineWithSite, { on, concurrency });
}

/** An installation for the test `t` alone. Takes `nodes`, `flags`, `env` and `audit: false`. */
export function install(t, database, { audit, ...settings } = {}) {
  const site = new Installation(database);
  t.after(() => site.close({ audit }));
  return site.open(settings);
}
