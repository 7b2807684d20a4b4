import type { Coverage } from "../../protocol/search.ts";
import { describeIndexing } from "../../protocol/search-text.ts";
import { Message } from "../ui/Message.tsx";

/** Draws nothing for an answer that is complete. */
export const IndexCoverage = ({ indexing, warnings }: Coverage) => (
  <>
    {indexing && (
      <p className="list-remark" role="status">
        {describeIndexing(indexing)}
      </p>
    )}
    {warnings.length > 0 && <Message tone="warning" title="Some may be missing" details={warnings} />}
  </>
);
