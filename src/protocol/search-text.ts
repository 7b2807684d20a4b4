import type { Coverage } from "./search.ts";

export const OPEN_OUTSIDE = "Open outside Moorage";

export const describeIndexing = ({ read, total }: NonNullable<Coverage["indexing"]>): string =>
  read < total
    ? `The index is incomplete: ${read.toLocaleString("en")} of ${total.toLocaleString("en")} transcripts are read, the newest first.`
    : "The index is incomplete: it is still being compared with the agents’ stores.";
