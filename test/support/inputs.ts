import fc from "fast-check";
import { z } from "zod";
import { anyText } from "../unit/fuzz/fuzz.ts";

/** By a field's name. Each is mostly used in place of a made-up value, which would seldom name anything. */
export type Known = Record<string, unknown[]>;

function arbitraryOf(schema, known: Known, field = ""): fc.Arbitrary<unknown> {
  const made = madeUp(schema, known, field);
  const fitting = (known[field] ?? []).filter(
    (value) => schema.type !== "array" && (typeof value === "object") === (schema.type === "object"),
  );
  return fitting.length > 0 ? fc.oneof({ arbitrary: fc.constantFrom(...fitting), weight: 7 }, made) : made;
}

function madeUp(schema, known: Known, field: string): fc.Arbitrary<unknown> {
  if (schema.anyOf) return fc.oneof(...schema.anyOf.map((choice) => arbitraryOf(choice, known, field)));
  if (schema.oneOf) return madeUp({ anyOf: schema.oneOf }, known, field);
  if (schema.enum || "const" in schema) return fc.constantFrom(...(schema.enum ?? [schema.const]));
  const range = {
    min: schema.minimum ?? (schema.exclusiveMinimum ?? -2) + 1,
    max: schema.maximum ?? 2 ** 40,
  };
  switch (schema.type) {
    case "object": {
      if (!schema.properties)
        return fc.dictionary(
          arbitraryOf(schema.propertyNames, known, field),
          arbitraryOf(schema.additionalProperties, known, field),
          {
            maxKeys: 3,
            noNullPrototype: true,
          },
        );
      const fields = Object.entries(schema.properties).map(([name, inner]) => [
        name,
        arbitraryOf(inner, known, name),
      ]);
      return fc.record(Object.fromEntries(fields), {
        requiredKeys: schema.required ?? [],
        noNullPrototype: true,
      });
    }
    case "array":
      return fc.array(arbitraryOf(schema.items, known, field), {
        minLength: schema.minItems ?? 0,
        maxLength: 3,
      });
    case "string":
      return anyText;
    case "integer":
    case "number":
      return fc.integer(range);
    case "boolean":
      return fc.boolean();
    case "null":
      return fc.constant(null);
    default:
      return fc.oneof(fc.boolean(), fc.nat(100), fc.constantFrom("dark", "all", []));
  }
}

/** Values of the shape that a schema asks for. Most of them pass it. */
export const inputsFor = (schema: z.ZodType, known: Known): fc.Arbitrary<unknown> =>
  arbitraryOf(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }), known);
