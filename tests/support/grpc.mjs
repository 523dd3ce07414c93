// gRPC through @grpc/grpc-js, with laisee's contract or with an app's own stubs from proto/.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import grpc from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';

function load(root, folder = '.') {
  const include = fileURLToPath(new URL(root, import.meta.url));
  const files = readdirSync(`${include}/${folder}`).map((file) => `${folder}/${file}`);
  return loadSync(files, { includeDirs: [include], keepCase: true, longs: Number, enums: String, defaults: true });
}

/** Services and messages by their full names. */
export const definitions = { ...load('../../proto', 'laisee/v1'), ...load('proto') };

export const OUR_SERVICES = Object.keys(definitions).filter(
  (name) => name.startsWith('laisee.v1.') && !definitions[name].format,
);

/** A client of `service` on `server`, until the test `t` ends. */
export function grpcClient(t, server, service, credentials = grpc.credentials.createInsecure()) {
  const Client = grpc.makeGenericClientConstructor(definitions[service], service);
  const client = new Client(`ipv4:${server.grpcAddress}`, credentials, {
    'grpc.enable_http_proxy': 0,
    // TLS needs a name, and the tests' certificates have this one.
    'grpc.ssl_target_name_override': 'localhost',
  });
  t.after(() => client.close());
  return client;
}

/** The unary methods of `service`, as functions that return promises. `caller` is `{server, headers}`, as a Client is. */
export function stub(t, caller, service, credentials) {
  const client = grpcClient(t, caller.server, service, credentials);
  const metadata = grpc.Metadata.fromHttp2Headers(caller.headers);
  const call = (method, request = {}) =>
    new Promise((resolve, reject) => {
      const settle = (error, response) => (error ? reject(error) : resolve(response));
      client[method](request, metadata, { deadline: Date.now() + 30_000 }, settle);
    });
  return Object.fromEntries(Object.keys(definitions[service]).map((method) => [method, call.bind(null, method)]));
}

/** Asserts that a call is refused with this gRPC status, and with laisee's `code` in the message and the trailer. */
export function refusedRpc(pending, status, code = status) {
  return assert.rejects(pending, (error) => {
    assert.equal(grpc.status[error.code], status, error.message);
    assert.match(error.details, new RegExp(`^${code}: .`));
    assert.deepEqual(error.metadata.get('laisee-code'), [code]);
    return true;
  });
}
