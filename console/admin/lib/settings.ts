import type { Path, Request, Values } from '../api/types';
import { type Field, type FieldRef, resolve } from '../fields';
import { openForm } from './form';
import type { Right } from './session';

export interface Settings {
  right: Right;
  fields: Field[];
  fetch(): Promise<Values>;
  edit(title: string, current: Values): void;
}

/** Describes values that are read with `fetch`, and changed with a PUT. `facts` are only shown. */
export function defineSettings<P extends Path<'put'>, Current extends Values>(
  path: P,
  definition: { right: Right; fetch(): Promise<Current> } & NoInfer<{
    fields: FieldRef<Request<'put', P>>[];
    facts?: FieldRef<Current>[];
  }>,
): Settings {
  const { right, fetch, fields, facts = [] } = definition;
  return {
    right,
    fetch,
    fields: [...resolve(fields), ...resolve(facts)],
    edit: (title, initial) => openForm('put', path, { title, fields, initial }),
  };
}
