// The admin API's types, derived from the OpenAPI document. `scripts/lint types` generates ./schema.
import type { Int } from '../../shared/numbers';
import type { components, paths } from './schema';

export type Method = 'get' | 'post' | 'put' | 'delete';
export type Values = Record<string, unknown>;

type WithInts<T> = T extends number ? Int : T extends Blob ? T : T extends object ? { [K in keyof T]: WithInts<T[K]> } : T;
type Json<T> = T extends { content: { 'application/json': infer Body } } ? Body : unknown;
type BodyOf<T> = T extends { content: { 'application/octet-stream': unknown } }
  ? { file: Blob }
  : Json<T> extends Record<string, never> ? unknown : Json<T>;
type OrNothing<T> = [NonNullable<T>] extends [never] ? unknown : NonNullable<T>;

type Routes = { [P in keyof paths as P extends `/api/v1/admin${infer Rest}` ? Rest : never]: paths[P] };

/** The paths, after /api/v1/admin, that take a method. */
export type Path<M extends Method> = { [P in keyof Routes]: Routes[P][M] extends undefined ? never : P }[keyof Routes];

/** A route's path, query and body fields, as one object. */
export type Request<M extends Method, P extends keyof Routes> =
  Routes[P][M] extends { parameters: { path?: infer InPath; query?: infer InQuery }; requestBody?: infer Body }
    ? WithInts<OrNothing<InPath> & OrNothing<InQuery> & BodyOf<OrNothing<Body>>>
    : never;

/** The `data` of a route's answer. */
export type Answer<M extends Method, P extends keyof Routes> =
  Routes[P][M] extends { responses: { 200: infer Success } }
    ? Json<Success> extends { data: infer Data } ? WithInts<Data> : never
    : never;

export type Schema<Name extends keyof components['schemas']> = WithInts<components['schemas'][Name]>;
