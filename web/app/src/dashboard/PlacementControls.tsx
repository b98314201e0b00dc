import type { SubmitEvent } from "react";

import type { Node } from "./placement";

/** Sends one of a placement's events, as Send does. */
export type Tell = (event: Record<string, unknown>, words: string) => Promise<boolean>;

/** The fields of a form that are not empty. The job reads numbers from text. */
function filled(event: SubmitEvent<HTMLFormElement>) {
  event.preventDefault();
  return Object.fromEntries([...new FormData(event.currentTarget)].filter(([, value]) => value !== "")) as Record<string, string>;
}

export function NodeActions({ node: { name, health }, tell }: { node: Node; tell: Tell }) {
  return (
    <>
      {health === 1 ? (
        <button onClick={() => void tell({ event: "degrade", node: name, factor: 0.5 }, `halve ${name}`)}>Halve</button>
      ) : (
        <button onClick={() => void tell({ event: "return", node: name }, `${name} returns`)}>Restore</button>
      )}
      {health > 0 && <button onClick={() => void tell({ event: "fail", node: name }, `fail ${name}`)}>Fail</button>}
    </>
  );
}

export function Threshold({ value, tell }: { value: number; tell: Tell }) {
  const onSubmit = (event: SubmitEvent<HTMLFormElement>) => {
    const { threshold } = filled(event);
    void tell({ event: "threshold", threshold }, `keep ${threshold}% free`);
  };
  return (
    <form className="actions foot threshold" aria-label="Threshold" onSubmit={onSubmit}>
      <label>
        Keep free (%) <input name="threshold" type="number" min="0" max="99" step="any" defaultValue={value} required />
      </label>
      <button>Set threshold</button>
    </form>
  );
}

export function AddTask({ nodes, tell, onDone }: { nodes: Node[]; tell: Tell; onDone: () => void }) {
  const onSubmit = async (event: SubmitEvent<HTMLFormElement>) => {
    const task = filled(event);
    if (await tell({ event: "add", ...task }, `add ${task.task}`)) onDone();
  };
  return (
    <div className="scroll">
      <form className="actions add" aria-label="New task" onSubmit={(event) => void onSubmit(event)}>
        <h2>New task</h2>
        <p className="note">Amounts have the units of the nodes’ capacities.</p>
        <label className="whole">
          Name <input name="task" required autoFocus autoComplete="off" />
        </label>
        <label>
          CPU <input name="work" type="number" min="0" step="any" required />
        </label>
        <label>
          Memory <input name="memory" type="number" min="0" step="any" placeholder="0" />
        </label>
        <label>
          Priority <input name="priority" type="number" placeholder="0" />
        </label>
        <label>
          Runs on
          <select name="node">
            <option value="">No node yet</option>
            {nodes.map(({ name }) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </select>
        </label>
        <button className="primary">Add</button>
        <button type="button" onClick={onDone}>
          Cancel
        </button>
      </form>
    </div>
  );
}
