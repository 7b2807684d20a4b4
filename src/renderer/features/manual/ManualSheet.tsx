import { lazy, Suspense, useState } from "react";
import { VERSION } from "../../../protocol/version.ts";
import { Button } from "../../ui/Button.tsx";
import { Modal } from "../../ui/Modal.tsx";
import { Waiting } from "../../ui/Placeholder.tsx";
import "./manual.css";

const ManualPage = lazy(() => import("./ManualPage.tsx"));
const START = "/README.md";

/** It comes with the app, so it tells of this very version, and needs no network. */
export function ManualSheet({ onClose }: { onClose(): void }) {
  const [trail, setTrail] = useState<string[]>([]);
  const address = trail.at(-1) ?? START;
  return (
    <Modal
      kind="sheet"
      title="Manual"
      summary={`For Moorage ${VERSION.release}`}
      width={860}
      onClose={onClose}
    >
      <div className="manual-bar row">
        <Button look="small" disabled={trail.length === 0} onClick={() => setTrail(trail.slice(0, -1))}>
          Back
        </Button>
        <Button look="small" disabled={address === START} onClick={() => setTrail([...trail, START])}>
          First page
        </Button>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <div className="sheet-body column" tabIndex={0}>
        <Suspense fallback={<Waiting title="Reading…" />}>
          <ManualPage address={address} onGo={(next) => setTrail([...trail, next])} />
        </Suspense>
      </div>
    </Modal>
  );
}
