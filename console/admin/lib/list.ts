import type { Int } from '../../shared/numbers';
import { call } from '../api/client';
import type { Answer, Path, Request, Values } from '../api/types';
import { type Field, type FieldRef, resolve } from '../fields';
import type { Right } from './session';

export interface Action<Row = Values> {
  label: string;
  right: Right;
  danger?: boolean;
  when?(row: Row): boolean;
  run(row: Row): unknown;
}

interface Behaviour<Row> {
  /** What to say when there are no rows, and no filter is set. */
  empty: string;
  /** Buttons above the list. They get the list's fixed values. */
  actions?: Action[];
  rowActions?: Action<Row>[];
  pollWhile?(row: Row): boolean;
}

export interface List extends Behaviour<Values> {
  /** Names the CSV file. */
  name: string;
  columns: Field[];
  filters: Field[];
  fetchPage(query: Values): Promise<{ rows: Values[]; total: number }>;
}

/** Columns must be fields of a row, and filters fields of the route's query. */
type Definition<P extends Path<'get'>, Row> = Behaviour<Row> & {
  columns: FieldRef<Row>[];
  filters?: FieldRef<Request<'get', P>>[];
};

type Item<T> = T extends { items: (infer Row)[] } ? Row : never;

/** Gives the function that describes a list whose rows `rowsOf` picks from the answer. */
export function defineListFrom<P extends Path<'get'>, Row>(path: P, rowsOf: (answer: Answer<'get', P>) => Row[]) {
  return (definition: Definition<P, Row>): List => ({
    ...(definition as Behaviour<Values>),
    name: path.split('/').findLast((segment) => !segment.startsWith('{'))!,
    columns: resolve(definition.columns),
    filters: resolve(definition.filters ?? []),
    async fetchPage(query) {
      const answer = await call('get', path, query);
      return { rows: rowsOf(answer as Answer<'get', P>) as Values[], total: Number((answer as { total: Int }).total) };
    },
  });
}

/** Describes a list whose items are at hand. `rowOf` may fetch more about each that is on the page shown. */
export function listOf<Item, Row = Item>(
  items: () => Item[],
  definition: { name: string; empty?: string; columns: FieldRef<NoInfer<Row>>[]; rowOf?(item: Item): Promise<Row> },
): List {
  const { name, empty = '', columns, rowOf } = definition;
  return {
    name,
    empty,
    columns: resolve(columns),
    filters: [],
    async fetchPage({ page, page_size }) {
      const [all, end] = [items(), Number(page) * Number(page_size)];
      const shown = all.slice(end - Number(page_size), end);
      return { rows: (rowOf ? await Promise.all(shown.map(rowOf)) : shown) as Values[], total: all.length };
    },
  };
}

/** Describes a list whose rows are the answer's `items`. */
export function defineList<P extends Path<'get'>>(path: P, definition: NoInfer<Definition<P, Item<Answer<'get', P>>>>) {
  return defineListFrom(path, (answer) => (answer as { items: Item<Answer<'get', P>>[] }).items)(definition);
}
