import type { ReactNode } from "react";
import { Button } from "../../ui/Button.tsx";
import { Warnings } from "../../ui/Message.tsx";
import { Modal } from "../../ui/Modal.tsx";
import type { Answer, Choice, Wording } from "../../window/confirmation.ts";
import "./confirmation.css";

type Props = Wording & {
  answer(given: Answer): void;
  /** What a yes does with some members. */
  choice?: Choice;
  /** Nothing is lost by confirming. */
  harmless?: boolean;
  children?: ReactNode;
};

export function Confirmation(props: Props) {
  const { title, summary, cautions = [], action, answer, choice = {}, harmless, children } = props;
  return (
    <Modal kind="alert" title={title} summary={summary} onClose={() => answer(null)}>
      <div className="confirmation-body column">
        {children}
        <Warnings texts={cautions} />
      </div>
      <div className="dialog-actions row">
        <Button data-first onClick={() => answer(null)}>
          Cancel
        </Button>
        <Button look={harmless ? "primary" : "destructive"} onClick={() => answer(choice)}>
          {action}
        </Button>
      </div>
    </Modal>
  );
}
