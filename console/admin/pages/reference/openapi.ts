// Reads the server's OpenAPI document into what the reference shows.
import { t } from '../../../shared/language';
import { grouped, parseJson } from '../../../shared/numbers';
import { fetchOk } from '../../../shared/refusal';

interface Shape {
  $ref?: string;
  type?: string;
  format?: string;
  description?: string;
  properties?: Record<string, Shape>;
  required?: string[];
  items?: Shape;
  enum?: string[];
  pattern?: string;
  minimum?: number;
  maximum?: number;
  maxLength?: number;
  maxItems?: number;
}

interface Body {
  content?: Record<string, { schema: Shape }>;
}

interface Operation {
  operationId: string;
  summary?: string;
  tags?: string[];
  'x-caller': string;
  'x-right'?: string;
  parameters?: { name: string; in: string; required?: boolean; schema: Shape }[];
  requestBody?: Body;
  responses: Record<string, Body>;
}

interface Document {
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Shape> };
}

/** A field. Those of an object follow it, one level deeper. */
export interface Row {
  name: string;
  depth: number;
  type: string;
  required: boolean;
  description: string;
  limits: string;
}

export interface Section {
  title: string;
  /** The media type, for a body. */
  type?: string;
  rows: Row[];
}

export type Route = ReturnType<typeof routeOf>;

const REQUESTS: Record<string, string> = { path: t('In the path', '路径参数'), query: t('In the query', '查询参数'), header: t('Headers', '请求头') };

function limitsOf(shape: Shape): string[] {
  const { minimum, maximum, maxLength, maxItems, pattern, items } = shape;
  if (shape.enum) return [shape.enum.join(' | ')];
  return [
    minimum !== undefined && `≥ ${grouped(minimum)}`,
    maximum !== undefined && `≤ ${grouped(maximum)}`,
    maxLength && t(`length ≤ ${grouped(maxLength)}`, `长度 ≤ ${grouped(maxLength)}`),
    maxItems && t(`≤ ${grouped(maxItems)} items`, `最多 ${grouped(maxItems)} 项`),
    pattern,
    ...(items ? limitsOf(items) : []),
  ].filter(Boolean) as string[];
}

function typeOf({ $ref, type = 'object', format, items }: Shape): string {
  return items ? `${typeOf(items)}[]` : ($ref?.split('/').at(-1) ?? format ?? type);
}

/** `within` has the objects that enclose these fields, so that one that contains itself ends. */
function rowsOf(api: Document, shape: Shape, within: Shape[] = []): Row[] {
  const object = shape.$ref ? api.components.schemas[typeOf(shape)] : shape;
  if (within.includes(object)) return [];
  return Object.entries(object.properties ?? {}).flatMap(([name, field]) => [
    {
      name,
      depth: within.length,
      type: typeOf(field),
      required: object.required?.includes(name) ?? false,
      description: field.description ?? '',
      limits: limitsOf(field).join(', '),
    },
    ...rowsOf(api, field.items ?? field, [...within, object]),
  ]);
}

function bodyOf(api: Document, title: string, body?: Body): Section[] {
  return Object.entries(body?.content ?? {}).map(([type, { schema }]) => ({ title, type, rows: rowsOf(api, schema) }));
}

function parametersOf(api: Document, { parameters = [] }: Operation): Section[] {
  return Object.entries(REQUESTS).flatMap(([place, title]) => {
    const here = parameters.filter((parameter) => parameter.in === place);
    const properties = Object.fromEntries(here.map(({ name, schema }) => [name, schema]));
    const required = here.filter((parameter) => parameter.required).map(({ name }) => name);
    return here.length > 0 ? [{ title, rows: rowsOf(api, { properties, required }) }] : [];
  });
}

function routeOf(api: Document, path: string, method: string, operation: Operation) {
  const { operationId: id, summary = '', tags: [service] = [''], requestBody, responses } = operation;
  const request = [...parametersOf(api, operation), ...bodyOf(api, t('Body', '请求体'), requestBody)];
  const answers = [...bodyOf(api, t('Answer', '成功响应'), responses[200]), ...bodyOf(api, t('Refusal', '失败响应'), responses.default)];
  const fieldNames = request.flatMap(({ rows }) => rows.map(({ name }) => name));
  return {
    id, path, summary, service, request, answers,
    method: method.toUpperCase(),
    caller: operation['x-caller'],
    right: operation['x-right'],
    text: [method, path, id, summary, ...fieldNames].join(' ').toLowerCase(),
  };
}

export async function fetchRoutes() {
  const api = parseJson(await (await fetchOk('/openapi.json')).text()) as Document;
  return Object.entries(api.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => routeOf(api, path, method, operation)));
}

/** Whether the route's path, name, summary or request has each of the words. */
export const mentions = (route: Route, words: string) => words.toLowerCase().split(/\s+/).every((word) => route.text.includes(word));
