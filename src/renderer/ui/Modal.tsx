import { X } from "lucide-react";
import { Dialog } from "radix-ui";
import { type ReactNode, use, useState } from "react";
import { IconButton } from "./Button.tsx";
import { Origin, OriginContext } from "./origin.tsx";
import "./modal.css";

type Props = {
  title: string;
  /** Without one, the title is for screen readers only. */
  summary?: string;
  className?: string;
  /** In pixels, where the window has room. */
  width?: number;
  /** A sheet is a whole screen, with a cross. An alert or a prompt wants an answer, and ignores clicks beside it. */
  kind?: "sheet" | "alert" | "prompt";
  /** Unless something in it is marked `data-first`, the focus starts on its first control, or with this on none. */
  startsOnFrame?: boolean;
  onClose(): void;
  /** Runs once it has gone, and decides whether the focus returns to where it was. */
  afterClose?(returnFocus: () => void): void;
  children: ReactNode;
};

/** A modal lies outside the popover that it was opened from, and must not close that. */
export const isInModal = ({ target }: Event): boolean =>
  target instanceof Element && target.closest(".dialog, .scrim") !== null;

const isInToast = ({ target }: Event) => target instanceof Element && target.closest(".toasts") !== null;

/** Lies over the window for as long as it is mounted. */
export function Modal(props: Props) {
  const {
    title,
    summary,
    className = "",
    kind,
    startsOnFrame = kind === "sheet",
    onClose,
    afterClose,
  } = props;
  const origin = use(OriginContext);
  // Radix returns the focus to a trigger, and this dialog has none.
  const [opener] = useState(document.activeElement);

  function onOpenAutoFocus(event: Event) {
    if (!(event.target instanceof HTMLElement)) return;
    const first = event.target.querySelector<HTMLElement>("[data-first]") ?? (startsOnFrame && event.target);
    if (!first) return;
    event.preventDefault();
    first.focus({ preventScroll: true });
  }

  function returnFocus() {
    if (document.activeElement === document.body && opener instanceof HTMLElement)
      opener.focus({ preventScroll: true });
  }

  return (
    <Dialog.Root open onOpenChange={() => onClose()}>
      <Dialog.Portal>
        <Dialog.Overlay className="scrim" />
        <Dialog.Content
          role={kind === "alert" ? "alertdialog" : "dialog"}
          className={`floating dialog column ${kind ?? ""} ${className}`}
          style={{ width: `min(${props.width ?? 560}px, 100vw - 32px)` }}
          onOpenAutoFocus={onOpenAutoFocus}
          onCloseAutoFocus={() => (afterClose ? afterClose(returnFocus) : returnFocus())}
          onInteractOutside={(event) =>
            (kind === "alert" || kind === "prompt" || isInToast(event)) && event.preventDefault()
          }
        >
          <header className="dialog-header" hidden={!summary}>
            <div>
              {origin && <Origin name={origin} />}
              <Dialog.Title className="dialog-title">{title}</Dialog.Title>
              <Dialog.Description className="dialog-summary muted">{summary}</Dialog.Description>
            </div>
            {kind === "sheet" && <IconButton icon={X} label={`Close ${title}`} onClick={onClose} />}
          </header>
          {props.children}
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
