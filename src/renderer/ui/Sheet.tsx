import { X } from "lucide-react";
import { Dialog } from "radix-ui";
import { type ReactNode, useState } from "react";
import { IconButton } from "./IconButton.tsx";
import "./sheet.css";

type Props = { title: string; summary: string; className: string; onClose(): void; children: ReactNode };

/** A screen that lies over the window until it is closed. */
export function Sheet({ title, summary, className, onClose, children }: Props) {
  // Radix returns the focus to a trigger, and this dialog has none.
  const [opener] = useState(document.activeElement);
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="scrim" />
        <Dialog.Content
          className={`floating dialog sheet ${className}`}
          onOpenAutoFocus={(event) => {
            event.preventDefault();
            if (event.target instanceof HTMLElement)
              (event.target.querySelector<HTMLElement>("[data-first]") ?? event.target).focus();
          }}
          onCloseAutoFocus={() =>
            document.activeElement === document.body && opener instanceof HTMLElement && opener.focus()
          }
        >
          <header className="sheet-header">
            <div>
              <Dialog.Title className="dialog-title">{title}</Dialog.Title>
              <Dialog.Description className="muted">{summary}</Dialog.Description>
            </div>
            <IconButton icon={X} label={`Close ${title}`} onClick={onClose} />
          </header>
          {children}
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
