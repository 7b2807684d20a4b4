import type { ReactNode } from "react";
import "./item-list.css";

type Props = { label: string; children: ReactNode };

/** The sessions or processes that a dialog is about. */
export const ItemList = ({ label, children }: Props) => (
  <ul className="item-list well" aria-label={label}>
    {children}
  </ul>
);

export function FoldedItemList({ label, count, open, children }: Props & { count: number; open: boolean }) {
  if (count === 0) return null;
  return (
    <details className="item-group" open={open}>
      <summary>
        {label} <span className="muted figure">{count}</span>
      </summary>
      <ItemList label={label}>{children}</ItemList>
    </details>
  );
}
