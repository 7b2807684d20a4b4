import { z } from "zod";
import type { Tokens } from "../../../../protocol/tokens.ts";
import type { Place } from "../../../store/resumption.ts";

/** What one line of a transcript adds to its summary. `at` is by its agent's clock. */
export type Fact =
  | { kind: "prompt"; text: string }
  | { kind: "title"; text: string; isUsers: boolean }
  /** One request. It may be told again under the same id. */
  | { kind: "request"; id: string; at: number; tokens: Tokens }
  /** All requests so far, and the latest of them. */
  | { kind: "total"; at: number; tokens: Tokens; latest: Tokens | undefined }
  /** What is older than this was copied from another conversation. */
  | { kind: "fork"; at: number }
  | { kind: "subagent"; id: string; at: number };

export type Rule = {
  /** A line is looked at only if it holds one of these. With a quote in it, none can stand within a JSON string. */
  marks: string[];
  /** The dotted paths of the members that travel, arrays not counted. */
  fields: string[];
  parse(line: unknown, whose: Whose): Fact | null;
};

export type Whose = { conversation: string; file: string };

export type Overview = { title: string | null; firstPrompt: string | null; tokens: Tokens | null };

export type SummaryFormat = {
  rules: Rule[];
  /** It is left out once the first prompt is known. */
  prompts: Rule[];
  /** A small file that is rewritten, and so is read whole. What it tells comes first. */
  note?: { beside(file: string): string; parse(text: string): Partial<Overview> };
  /** A file that all conversations append to. */
  index?(place: Place, conversation: string): { path: string; rule: Rule };
  /** The folder that holds the transcripts of its subagents and no others. */
  subagentsBeside?(file: string, conversation: string): string;
  /** Where those that a `subagent` fact names are, among all others. */
  subagentsAmong?(place: Place): string;
};

function fieldsOf(shape: z.core.JSONSchema._JSONSchema, path = ""): string[] {
  if (typeof shape === "boolean") return [];
  const { properties = {}, items = [], anyOf = [] } = shape;
  return [
    ...Object.entries(properties).flatMap(([key, inner]) => [
      `${path}.${key}`,
      ...fieldsOf(inner, `${path}.${key}`),
    ]),
    ...[items, anyOf].flat().flatMap((inner) => fieldsOf(inner, path)),
  ];
}

/** Of a line, only what the schema names is sent, and of a string only its start. */
export function rule<Line>(
  marks: string[],
  schema: z.ZodType<Line>,
  factOf: (line: Line, whose: Whose) => Fact | null,
): Rule {
  let fields: string[] | undefined;
  return {
    marks,
    get fields() {
      fields ??= fieldsOf(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }));
      return fields;
    },
    parse(value, whose) {
      const line = schema.safeParse(value);
      return line.success ? factOf(line.data, whose) : null;
    },
  };
}

export const Count = z
  .int()
  .nonnegative()
  .nullish()
  .transform((count) => count ?? 0);

/** For an agent that counts cache reads as input too. */
export const withCacheApart = (sent: number, cached: number, output: number): Tokens => ({
  input: Math.max(0, sent - cached),
  cached,
  output,
});

export const Texts = z.union([
  z.string().transform((text) => [text]),
  z.array(z.object({ text: z.string().default("") })).transform((parts) => parts.map(({ text }) => text)),
]);

/** The first of a message's texts that its agent has not put there. */
export function promptAmong(texts: string[], injected?: RegExp): Fact | null {
  const text = texts.find((each) => each.trim() && !injected?.test(each));
  return text ? { kind: "prompt", text } : null;
}
