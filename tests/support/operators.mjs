// The people who use the console, and clients that carry their cookie as a browser would.
import { randomUUID } from 'node:crypto';
import { Client, ok } from './client.mjs';

export const PASSWORD = 'a long first password';
export const NEW_PASSWORD = 'a long second password';

export const ROLE_RIGHTS = {
  viewer: ['view'],
  operator: ['view', 'campaigns'],
  finance: ['view', 'finance'],
  owner: ['view', 'campaigns', 'finance', 'own'],
};

/** A browser at the console that has not signed in. It names no app. */
export const visitor = (server) =>
  new Client(server, { base: '/api/v1/admin/', headers: { 'sec-fetch-site': 'same-origin' } });

/** The token of the link that the server printed. */
export const setupToken = async (server) => (await server.child.printed(/\/admin\/setup#(\S+)\s/))[1];

/** Returns the raw answer. */
export const signIn = (server, name, password = PASSWORD) => visitor(server).post('session', { name, password });

/** The browser that got this answer to a setup or a sign-in, which must be a success. */
export async function browserAfter(server, pending) {
  const answer = await pending;
  await ok(answer);
  return visitor(server).with({ cookie: answer.headers['set-cookie'][0].split(';')[0] });
}

/** Adds an operator who is limited to the app, and returns their name. */
export async function addOperator(app, role) {
  const name = randomUUID();
  await ok(app.admin.post('operators', { name, role, password: PASSWORD }));
  return name;
}

/** The browser of a new operator who is limited to the app. */
export const signedIn = async (app, role) => browserAfter(app.server, signIn(app.server, await addOperator(app, role)));
