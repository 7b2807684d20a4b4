import { useStore } from "zustand";
import { describeVersion, VERSION } from "../../../protocol/version.ts";
import { useSupervisor } from "../../supervisor/context.ts";
import { Modal } from "../../ui/Modal.tsx";
import "./manual.css";

export function AboutSheet({ onClose }: { onClose(): void }) {
  const path = useStore(useSupervisor().settings, (settings) => settings?.path);
  return (
    <Modal
      kind="sheet"
      title="About Moorage"
      summary={`Version ${describeVersion(VERSION)}`}
      width={440}
      onClose={onClose}
    >
      {path && <p className="about">Its profile is in {path.replace(/\/[^/]*$/, "")}.</p>}
    </Modal>
  );
}
