import { Message } from "./Message.tsx";
import { dismissToast, useToasts } from "./toasts.ts";

export function ToastStack() {
  const toasts = useToasts((state) => state.toasts);
  return (
    <div className="toasts" aria-live="polite">
      {toasts.map(({ id, report }) => (
        <Message key={id} {...report} onDismiss={() => dismissToast(id)} />
      ))}
    </div>
  );
}
