import { ArrowRightLeft, BrainCircuit, Box, ChartScatter, Database, Funnel, Image, ListOrdered, LogIn, LogOut, Merge, Radar, Sigma, Split, SquareFunction, SquareTerminal, Waves, type LucideIcon } from "lucide-react";

import { typeOf } from "./store";

const icons: [RegExp, LucideIcon][] = [
  [/^Generate/, Waves],
  [/^Map$/, SquareFunction],
  [/^Filter$/, Funnel],
  [/^Split$/, Split],
  [/^(Union|Join)$/, Merge],
  [/^Aggregate$/, Sigma],
  [/^TopN$/, ListOrdered],
  [/^To[A-Z]/, ArrowRightLeft],
  [/^Optimize$/, ChartScatter],
  [/^(Predict|Model)$/, BrainCircuit],
  [/Outliers$/, Radar],
  [/^LookUp$|Sql$/, Database],
  [/^Program$|Terminal$/, SquareTerminal],
  [/Images$|^Resize$|^Motion$/, Image],
];

const plain = { source: LogIn, operator: Box, sink: LogOut };

export function TypeIcon({ type }: { type: string }) {
  const kind = typeOf(type)?.kind ?? "operator";
  const chosen = { Icon: icons.find(([pattern]) => pattern.test(type))?.[1] ?? plain[kind] };
  return (
    <span className={`type-icon is-${kind}`}>
      <chosen.Icon />
    </span>
  );
}
