import { AlertDialog } from "radix-ui";
import { type ReactNode, useState } from "react";
import { Message } from "../ui/Message.tsx";
import "./ending.css";

type Props = {
  title: string;
  summary: string;
  cautions: string[];
  action: string;
  onConfirm(): void;
  onCancel(): void;
  /** Nothing is lost by confirming. */
  harmless?: boolean;
  children?: ReactNode;
};

export function Confirmation({
  title,
  summary,
  cautions,
  action,
  harmless,
  onConfirm,
  onCancel,
  children,
}: Props) {
  // Radix returns the focus to a trigger, and this dialog has none.
  const [opener] = useState(document.activeElement);
  return (
    <AlertDialog.Root open onOpenChange={onCancel}>
      <AlertDialog.Portal>
        <AlertDialog.Overlay className="scrim" />
        <AlertDialog.Content
          className="floating dialog ending"
          onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
        >
          <div>
            <AlertDialog.Title className="dialog-title">{title}</AlertDialog.Title>
            <AlertDialog.Description className="ending-summary">{summary}</AlertDialog.Description>
          </div>
          <div className="ending-body">
            {children}
            {cautions.map((caution) => (
              <Message key={caution} tone="warning" title={caution} />
            ))}
          </div>
          <div className="dialog-actions">
            <AlertDialog.Cancel className="button">Cancel</AlertDialog.Cancel>
            <button
              type="button"
              className={harmless ? "button primary" : "button destructive"}
              onClick={onConfirm}
            >
              {action}
            </button>
          </div>
        </AlertDialog.Content>
      </AlertDialog.Portal>
    </AlertDialog.Root>
  );
}
