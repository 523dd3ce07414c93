// A stand-in for an app's own gRPC service that keeps experience. It takes no idempotency key.
import { promisify } from 'node:util';
import grpc from '@grpc/grpc-js';
import { Destination } from './destinations.mjs';
import { definitions } from './grpc.mjs';
import { reachesLength } from './receiver.mjs';

const SERVICE = 'topfans.user.UserSocialService';

/** Ways to answer. Each takes grpc-js's callback. */
export const answerBase = (code, message) => (respond) => respond(null, { base: { code, message } });
export const answerStatus = (name) => (respond) => respond({ code: grpc.status[name], details: 'from the stand-in' });

export class UserService {
  /** Each is the request's fields, and `metadata`. */
  calls = [];
  port = 0;

  /** Listens until the test `t` ends. `answer` may be replaced at any time. */
  static async open(t, answer = answerBase(0)) {
    const service = Object.assign(new UserService(), { answer });
    t.after(() => service.stop());
    await service.start();
    return service;
  }

  /** After `stop`, it listens on the same port again. */
  async start() {
    this.server = new grpc.Server();
    this.server.addService(definitions[SERVICE], {
      AddExperience: ({ request, metadata }, respond) => {
        this.calls.push({ ...request, metadata: metadata.getMap() });
        this.answer(respond);
      },
    });
    const bind = promisify(this.server.bindAsync.bind(this.server));
    this.port = await bind(`127.0.0.1:${this.port}`, grpc.ServerCredentials.createInsecure());
  }

  stop() {
    this.server.forceShutdown();
  }

  /** Adds a destination that points here. */
  connect(app, fields) {
    const target = { url: `grpc://127.0.0.1:${this.port}`, method: `/${SERVICE}/AddExperience` };
    return Destination.add(app, { kind: 'grpc', ...target, ...fields });
  }

  received(count) {
    return reachesLength(this.calls, count);
  }
}
