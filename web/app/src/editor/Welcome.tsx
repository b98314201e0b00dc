import { Workflow } from "lucide-react";

import { Empty } from "../ui/Empty";
import type { Files } from "./api";
import { open } from "./commands";
import { useAnswer } from "./useAnswer";

/** What an empty canvas shows. */
export function Welcome() {
  const { data } = useAnswer<Files>("files");
  return (
    <div className="welcome">
      <Empty icon={<Workflow />} title="Build a pipeline">
        Drag a source here from the palette, or start from an example.
      </Empty>
      <Examples examples={data?.examples ?? []} />
    </div>
  );
}

export function Examples({ examples }: Pick<Files, "examples">) {
  return (
    <ul className="examples" aria-label="Examples">
      {examples.map(({ name, summary }) => (
        <li key={name}>
          <button onClick={() => void open({ example: name })}>
            {name} <small>{summary}</small>
          </button>
        </li>
      ))}
    </ul>
  );
}
