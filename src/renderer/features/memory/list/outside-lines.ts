import { identityKey } from "../../../../protocol/identity.ts";
import type { Outsider } from "../../../../protocol/outside.ts";
import { countOutside } from "../../../../protocol/outside-text.ts";
import type { Line } from "./line.ts";
import { matches, sortBy, type View, type Weight } from "./view.ts";

const KEY = "outside";

const weigh = (outside: Outsider[]): Weight => ({
  bytes: outside.map(({ memoryBytes }) => memoryBytes),
  cpu: null,
  lastActiveAt: outside[0]?.lastActiveAt ?? null,
});

export function outsideLines(all: Outsider[] | null, view: View): Line[] {
  const shown = (all ?? []).filter(({ task, label, where, folder, pid }) =>
    matches(view.filter, () => [task, label, where, folder, String(pid)]),
  );
  if (shown.length === 0) return [];
  const open = !view.toggled.has(KEY);
  const heading: Line = {
    kind: "section",
    key: KEY,
    title: "Outside Moorage",
    note: countOutside(shown),
    open,
    weight: weigh(shown),
    imports: shown.filter(({ importable }) => importable),
  };
  const rows = sortBy(open ? shown : [], view.sort, (outsider) => weigh([outsider]));
  return [
    heading,
    ...rows.map((outsider): Line => ({ kind: "outsider", key: identityKey(outsider), outsider })),
  ];
}
