// A field says how one of the API's values is named, shown and entered. Pages refer to fields by key.
import type { Values } from '../api/types';
import { catalogue } from './catalogue';

export type Kind =
  | 'text' | 'longText' | 'password' | 'texts' | 'lines' | 'headedLines' | 'json' | 'file' | 'switch' | 'choice' | 'choices' | 'asset' | 'zone' | 'rooms'
  /** An id that the app picks, a number; and one that laisee makes, a long text. */
  | 'id' | 'ids' | 'reference'
  | 'number' | 'numbers' | 'delta' | 'percent' | 'progress' | 'usage'
  /** Epoch milliseconds, except for `day` and `month`, which are YYYY-MM-DD and YYYY-MM. */
  | 'time' | 'firstDay' | 'lastDay' | 'day' | 'month'
  | 'rewards' | 'ladder' | 'regionGroups';

export interface Field<Row = Values> {
  key: string;
  label: string;
  kind: Kind;
  hint?: string;
  /** Stands for 0, or for nothing. */
  none?: string;
  options?: string[];
  /** For choices that read differently here than in words.ts. */
  words?: Record<string, string>;
  required?: boolean;
  min?: number;
  /** The page that the value leads to. */
  link?(value: string, row: Row): string;
  /** For a value that is not simply `row[key]`. */
  value?(row: Row): unknown;
  when?(row: Row): boolean;
  /** Says what is wrong with an entry, if anything. */
  check?(row: Row): string | undefined;
}

type Known = keyof typeof catalogue;

/** A key of `Row` from the catalogue; the same with changes; or a field that is spelled out. */
export type FieldRef<Row> =
  | (keyof Row & Known)
  | ({ key: keyof Row & Known } & Partial<Field<Row>>)
  | (Field<Row> & ({ key: keyof Row } | Required<Pick<Field<Row>, 'value'>>));

export function resolve<Row>(references: FieldRef<Row>[]): Field[] {
  return references.map((reference) => {
    const changes = typeof reference === 'string' ? { key: reference } : reference;
    return { ...catalogue[changes.key as Known], ...changes } as Field;
  });
}

export const required = <Key extends Known>(key: Key) => ({ key, required: true });

export const valueOf = (field: Field, row: Values) => (field.value ? field.value(row) : row[field.key]);

export const applicable = (fields: Field[], row: Values) => fields.filter((field) => field.when?.(row) ?? true);

export const isBlank = (value: unknown) => (value ?? '') === '' || (Array.isArray(value) && value.length === 0);
