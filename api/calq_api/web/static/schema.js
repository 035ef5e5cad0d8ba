// What the forms need to know from the API's JSON Schemas.

// A schema with its references followed, and its alternatives laid side by side.
function alternatives(schema, all) {
  if (schema.$ref) return alternatives(all[schema.$ref.split("/").at(-1)], all);
  const inner = schema.anyOf ?? schema.oneOf ?? (schema.items && [schema.items]);
  return inner ? inner.flatMap((each) => alternatives(each, all)) : [schema];
}

export const choicesOf = (schema, all) => alternatives(schema, all).flatMap((s) => s.enum ?? []);

export function methodsOf(schema, all) {
  return alternatives(schema, all)
    .filter((each) => each.properties?.method)
    .map(({ description, required, properties: { method, ...parameters } }) => ({
      name: method.const,
      description,
      required,
      parameters,
    }));
}
