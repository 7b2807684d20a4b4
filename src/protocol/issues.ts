import type { z } from "zod";

type Issue = z.ZodError["issues"][number];

/** The fields whose name in the protocol is not what a person would call them. */
const FIELDS: Record<string, string> = {
  cols: "number of columns",
  rows: "number of rows",
  x: "position",
  y: "position",
  zoom: "zoom level",
  bytes: "amount of memory",
  nth: "number of the match",
  lines: "number of lines",
  processes: "list of processes",
  sessions: "list of sessions",
  flags: "list of flags",
  nodeIds: "list of nodes",
};

function subjectOf({ path }: Issue): string {
  const field = path.findLast((part) => typeof part === "string") ?? "input";
  const words = field.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  return Object.hasOwn(FIELDS, field) ? `The ${FIELDS[field]}` : `The ${words}`;
}

/** A schema's own message begins in lower case, and goes on from the field's name. Null if it passed no limit. */
function predicateOf(issue: Issue): string | null {
  if (/^[a-z]/.test(issue.message)) return issue.message;
  if (issue.code === "too_big") {
    if (issue.origin === "string") return `is longer than ${issue.maximum} characters`;
    if (issue.origin === "array") return `has more than ${issue.maximum} entries`;
    return `must be ${issue.inclusive ? "at most" : "less than"} ${issue.maximum}`;
  }
  if (issue.code !== "too_small") return null;
  if (issue.origin === "string" || issue.origin === "array")
    return issue.minimum === 1 ? "is empty" : "is too short";
  return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
}

/** What a person can run into is said in their words. Any other fault is a program's, and keeps its exact path. */
function describeIssue(issue: Issue): string {
  const predicate = predicateOf(issue);
  return predicate
    ? `${subjectOf(issue)} ${predicate}.`
    : `${issue.path.join(".") || "The input"}: ${issue.message}.`;
}

export const describeIssues = ({ issues }: z.ZodError): string =>
  [...new Set(issues.map(describeIssue))].join(" ");
