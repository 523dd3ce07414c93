import { reactive } from 'vue';
import { parseJson } from '../../shared/numbers';
import { Refusal, fetchOk } from '../../shared/refusal';
import type { Answer, Method, Path, Request, Schema, Values } from './types';

/** Who is signed in, and the app that every call is for. */
export const caller = reactive<{ session?: Schema<'SessionResponse'>; app: string }>({ app: '' });

/** Puts each value in the path, the query or the body. A `file` is the whole body, so the rest then go in the query. */
export async function send(method: Method, template: string, values: Values) {
  const rest = Object.fromEntries(Object.entries(values).filter(([key, value]) => value !== undefined && key !== 'file'));
  const path = template.replace(/{(\w+)}/g, (_, name: string) => {
    delete rest[name];
    return encodeURIComponent(String(values[name]));
  });
  const hasBody = method === 'post' || method === 'put';
  const file = values.file as Blob | undefined;
  const query = hasBody && !file ? '' : String(new URLSearchParams(rest as Record<string, string>));
  try {
    return await fetchOk(`/api/v1/admin${path}${query && '?'}${query}`, {
      method: method.toUpperCase(),
      headers: {
        'Content-Type': file ? 'application/octet-stream' : 'application/json',
        ...(caller.app && { 'X-App-Code': caller.app }),
      },
      body: hasBody ? (file ?? JSON.stringify(rest)) : undefined,
    });
  } catch (error) {
    // Under /session it means a wrong password; elsewhere, that the session has ended.
    const ended = error instanceof Refusal && error.code === 'UNAUTHENTICATED' && !path.startsWith('/session');
    if (ended) Object.assign(caller, { session: undefined, app: '' });
    throw error;
  }
}

/** For the list and the form, whose definitions are typed instead. */
export async function call(method: Method, template: string, values: Values = {}) {
  const response = await send(method, template, values);
  return (parseJson(await response.text()) as { data: unknown }).data;
}

const typed = <M extends Method>(method: M) => <P extends Path<M>>(path: P, request?: Request<M, P>) =>
  call(method, path, request as Values) as Promise<Answer<M, P>>;

export const api = { get: typed('get'), post: typed('post'), put: typed('put'), delete: typed('delete') };
