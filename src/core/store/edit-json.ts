import { type Node, parseTree } from "jsonc-parser";

/**
 * Changes to a JSON text with comments. jsonc-parser's own `modify` cuts from one value to the next, with any
 * comment between them, so these touch only the tokens that they must.
 */

type Span = { start: number; end: number };
type Style = { newline: string; indent: string };

/** Enough to tell a comment, and a comma, from the inside of a string. */
const TOKEN = /\/\/[^\r\n]*|\/\*[\s\S]*?\*\/|"(?:\\.|[^"\\])*"|\S/g;

const spanOf = ({ offset, length }: Node): Span => ({ start: offset, end: offset + length });
const splice = (text: string, { start, end }: Span, added = "") =>
  text.slice(0, start) + added + text.slice(end);
const insert = (text: string, at: number, added: string) => splice(text, { start: at, end: at }, added);

const tokensIn = (text: string, { start, end }: Span) =>
  [...text.slice(start, end).matchAll(TOKEN)].map(({ 0: token, index }) => ({
    token,
    start: start + index,
    end: start + index + token.length,
  }));
const isComment = ({ token }: { token: string }) => token.startsWith("/");

const lineStart = (text: string, at: number) =>
  Math.max(text.lastIndexOf("\n", at - 1), text.lastIndexOf("\r", at - 1)) + 1;
const indentAt = (text: string, at: number) => /^[ \t]*/.exec(text.slice(lineStart(text, at), at))?.[0] ?? "";

function commaAfter(text: string, node: Node | undefined): Span | null {
  if (!node) return null;
  const next = tokensIn(text, { start: spanOf(node).end, end: text.length }).find((each) => !isComment(each));
  return next?.token === "," ? next : null;
}

/** With the blanks behind it, and with its line if that is then empty. */
function erase(text: string, { start, end }: Span): string {
  const from = lineStart(text, start);
  const [rest = "", blanks = "", newline] = /^([ \t]*)(\r\n|\r|\n)?/.exec(text.slice(end)) ?? [];
  if (!newline) return splice(text, { start, end: end + blanks.length });
  const kept = text.slice(from, start).replace(/[ \t]+$/, "");
  return splice(text, { start: from, end: end + rest.length }, kept && kept + newline);
}

/** Erases all of a span but its comments. */
function eraseCode(text: string, span: Span): string {
  const runs: Span[] = [];
  let run: Span | null = null;
  for (const token of tokensIn(text, span)) {
    if (isComment(token)) run = null;
    else if (run) run.end = token.end;
    else {
      run = { start: token.start, end: token.end };
      runs.push(run);
    }
  }
  return runs.reduceRight(erase, text);
}

function remove(text: string, property: Node, siblings: Node[]): string {
  const own = commaAfter(text, property);
  if (own) return eraseCode(text, { start: property.offset, end: own.end });
  const before = commaAfter(text, siblings.at(-2));
  const changed = eraseCode(text, spanOf(property));
  return before ? splice(changed, before) : changed;
}

const written = (value: unknown, margin: string, { newline, indent }: Style) =>
  JSON.stringify(value, null, indent).replaceAll("\n", newline + margin);

/** The comments of a list that is replaced stay, in front of the new one. */
function replace(text: string, old: Node, value: unknown, style: Style): string {
  const margin = indentAt(text, old.offset);
  const comments = tokensIn(text, spanOf(old)).filter(isComment);
  const kept = comments.map(({ token }) => token + style.newline + margin).join("");
  return splice(text, spanOf(old), kept + written(value, margin, style));
}

/**
 * It goes at the end of the line on which the last value ends. So a comment beside that value stays beside it,
 * and one further down does not come to stand above the new key.
 */
function append(text: string, object: Node, key: string, value: unknown, style: Style): string {
  const last = object.children?.at(-1);
  const comma = commaAfter(text, last);
  const closing = spanOf(object).end - 1;
  let at = comma?.end ?? (last ? spanOf(last).end : object.offset + 1);
  for (const comment of tokensIn(text, { start: at, end: closing })) {
    if (/[\r\n]/.test(text.slice(at, comment.start))) break;
    at = comment.end;
  }
  const outer = indentAt(text, object.offset);
  const isOnOwnLine = last && lineStart(text, last.offset) > object.offset;
  const margin = isOnOwnLine ? indentAt(text, last.offset) : outer + style.indent;
  const entry = `${style.newline}${margin}${JSON.stringify(key)}: ${written(value, margin, style)}${comma ? "," : ""}`;
  const changed = /[\r\n]/.test(text.slice(at, closing))
    ? insert(text, at, entry)
    : splice(text, { start: at, end: closing }, entry + style.newline + outer);
  return last && !comma ? insert(changed, spanOf(last).end, ",") : changed;
}

/** Undefined removes the value. It throws if something on the path is no object. */
export function withValue(text: string, path: string[], value: unknown): string {
  const style = {
    newline: /\r\n|\r|\n/.exec(text)?.[0] ?? "\n",
    indent: /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ",
  };
  let node = parseTree(text, [], { allowTrailingComma: true });
  if (!node && value === undefined) return text;
  if (!node) {
    const lineEnd = /[^\r\n]$/.test(text) ? style.newline : "";
    return withValue(`${text}${lineEnd}{}${style.newline}`, path, value);
  }
  for (const [depth, key] of path.entries()) {
    if (node?.type !== "object") throw new Error(`${path.slice(0, depth).join(".")} is no object.`);
    const siblings: Node[] = node.children ?? [];
    const property = siblings.find(({ children }) => children?.[0]?.value === key);
    if (!property) {
      const nested = path.slice(depth + 1).reduceRight((inner, name) => ({ [name]: inner }), value);
      return value === undefined ? text : append(text, node, key, nested, style);
    }
    if (value === undefined && depth === path.length - 1) return remove(text, property, siblings);
    node = property.children?.[1];
  }
  return node ? replace(text, node, value, style) : text;
}
