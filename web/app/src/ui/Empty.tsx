import { TriangleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";

export function Empty({ icon, title, children }: { icon: ReactNode; title: string; children: ReactNode }) {
  return (
    <div className="empty">
      {icon}
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

interface Props {
  /** What the children draw. When it changes, they get another try. */
  subject: unknown;
  children: ReactNode;
}

interface State {
  subject?: unknown;
  fault?: string;
}

/** Keeps one result that cannot be drawn from taking the page with it. */
export class Boundary extends Component<Props, State> {
  override state: State = {};

  static getDerivedStateFromProps({ subject }: Props, state: State): State {
    return subject === state.subject ? state : { subject, fault: undefined };
  }

  static getDerivedStateFromError(error: unknown): State {
    return { fault: String(error) };
  }

  override render() {
    if (this.state.fault === undefined) return this.props.children;
    return (
      <Empty icon={<TriangleAlert />} title="This result cannot be drawn">
        {this.state.fault}
      </Empty>
    );
  }
}
