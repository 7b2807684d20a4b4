import { CircleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { reasonOf } from "../../protocol/reply.ts";
import { Button } from "./Button.tsx";
import { Placeholder } from "./Placeholder.tsx";

type Props = {
  title: string;
  /** It tries again by itself when this changes. */
  about?: unknown;
  /** For a place with no room for the reason and a button. */
  fallback?(title: string, reason: string): ReactNode;
  children: ReactNode;
};
type State = { reason: string | null; about?: unknown };

export class ErrorBoundary extends Component<Props, State> {
  override state: State = { reason: null };

  static getDerivedStateFromError(error: unknown): Partial<State> {
    return { reason: reasonOf(error) };
  }

  static getDerivedStateFromProps({ about }: Props, state: State): State {
    return about === state.about ? state : { reason: null, about };
  }

  override render() {
    const [{ title, fallback, children }, { reason }] = [this.props, this.state];
    if (reason === null) return children;
    if (fallback) return fallback(title, reason);
    return (
      <Placeholder role="alert" tone="failure" icon={CircleAlert} title={title} text={reason}>
        <Button onClick={() => this.setState({ reason: null })}>Try again</Button>
      </Placeholder>
    );
  }
}

export const errorMark = (title: string, reason: string) => (
  <span className="chip failure" role="img" aria-label={title} title={`${title}. ${reason}`}>
    <CircleAlert />
  </span>
);
