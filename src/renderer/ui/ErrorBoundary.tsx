import { CircleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { reasonOf } from "../../protocol/reply.ts";
import { Button } from "./Button.tsx";
import { Placeholder } from "./Placeholder.tsx";

type State = { reason: string | null };

export class ErrorBoundary extends Component<{ title: string; children: ReactNode }, State> {
  override state: State = { reason: null };

  static getDerivedStateFromError(error: unknown): State {
    return { reason: reasonOf(error) };
  }

  override render() {
    if (this.state.reason === null) return this.props.children;
    return (
      <Placeholder
        role="alert"
        tone="failure"
        icon={CircleAlert}
        title={this.props.title}
        text={this.state.reason}
      >
        <Button onClick={() => this.setState({ reason: null })}>Try again</Button>
      </Placeholder>
    );
  }
}
