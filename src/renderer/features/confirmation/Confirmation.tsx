import type { ReactNode } from "react";
import type { ProcessIdentity } from "../../../protocol/names.ts";
import { Message } from "../../ui/Message.tsx";
import { Modal } from "../../ui/Modal.tsx";
import type { Answer } from "../../window/confirmation.ts";
import "./confirmation.css";

type Props = {
  title: string;
  summary: string;
  cautions: string[];
  action: string;
  answer(given: Answer): void;
  /** The members that a yes leaves running. */
  spare?: ProcessIdentity[];
  /** Nothing is lost by confirming. */
  harmless?: boolean;
  children?: ReactNode;
};

export function Confirmation(props: Props) {
  const { title, summary, cautions, action, answer, spare = [], harmless, children } = props;
  return (
    <Modal kind="alert" title={title} summary={summary} onClose={() => answer(null)}>
      <div className="confirmation-body">
        {children}
        {cautions.map((caution) => (
          <Message key={caution} tone="warning" title={caution} />
        ))}
      </div>
      <div className="dialog-actions">
        <button type="button" className="button" data-first onClick={() => answer(null)}>
          Cancel
        </button>
        <button
          type="button"
          className={`button ${harmless ? "primary" : "destructive"}`}
          onClick={() => answer({ spare })}
        >
          {action}
        </button>
      </div>
    </Modal>
  );
}
