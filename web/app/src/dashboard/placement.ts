// What the page shows of a placement's result.

import { fields, list, numbers, text, type View } from "./view";

export interface Node {
  name: string;
  /** The share of its capacity that it has. */
  health: number;
  /** The percentage in use of each resource that has a limit. */
  use: { resource: string; percent: number }[];
  tasks: string[];
}

export interface Move {
  task: string;
  from: string;
  to: string;
  reason: string;
}

export interface Placement {
  nodes: Node[];
  threshold: number;
  /** What the moves are, in words. */
  heading: string;
  moves: Move[];
  leftOut: { task: string; reason: string }[];
}

const resources = { cpu: "CPU", memory: "Memory", netIn: "In", netOut: "Out" };

const movesOf = (value: unknown): Move[] =>
  list(value)
    .map(fields)
    .map((m) => ({ task: text(m.task), from: text(m.from), to: text(m.to), reason: text(m.reason) }));

export function placementOf({ frame: { result }, shown, recommended, variables }: View): Placement {
  const details = fields(result.details);
  const tasks = list(details.tasks).map(text);
  const inForce = numbers(details.inForce);
  const nodes = list(details.nodes)
    .map(fields)
    .map(
      (node): Node => ({
        name: text(node.name),
        health: Number(node.health),
        use: Object.entries(resources).flatMap(([key, resource]) => (typeof node[key] === "number" ? [{ resource, percent: node[key] }] : [])),
        tasks: [],
      }),
    );
  (result.variables?.[recommended] ?? inForce).forEach((n, t) => nodes[n]?.tasks.push(tasks[t] ?? ""));

  const plan = fields(details.lastPlan);
  let [heading, moves] = ["Recommended moves", movesOf(details.moves)];
  if (shown !== recommended) {
    const name = (n = -1) => nodes[n]?.name ?? "";
    heading = "Moves to the chosen point";
    moves = variables.flatMap((n, t) => (n === inForce[t] ? [] : [{ task: tasks[t] ?? "", from: name(inForce[t]), to: name(n), reason: "" }]));
  } else if (details.lastPlan) {
    moves = movesOf(plan.moves);
    heading = moves.length > 0 ? `Last moves, at version ${Number(plan.version)}` : "Last moves";
  }
  const leftOut = list(details.leftOut)
    .map(fields)
    .map((absent) => ({ task: text(absent.task), reason: text(absent.reason) }));
  return { nodes, threshold: Number(details.threshold) || 0, heading, moves, leftOut };
}
