import { compact, number } from "../ui/text";
import type { Status } from "./api";

function scaled(value: number, units: string[]): string {
  const step = Math.max(0, Math.min(units.length - 1, Math.floor(Math.log10(value / 0.9995) / 3)));
  return `${number(value / 1000 ** step, 3)} ${units[step]}`;
}

export const bytes = (value: number) => scaled(value, ["B", "kB", "MB", "GB"]);

/** What a transform takes in or, for a source, gives out. */
export const throughput = (status: Status) => (status.recordsIn > 0 ? status.recordsInPerSecond : status.recordsOutPerSecond);

export interface Measure {
  name: string;
  of: (status: Status) => number;
  show: (value: number) => string;
}

export const rate: Measure = { name: "Throughput", of: throughput, show: (value) => `${compact(value)}/s` };

/** What the heatmap can show. */
export const measures: Measure[] = [
  rate,
  { name: "Time per record", of: (s) => s.secondsPerRecord, show: (value) => scaled(value * 1e9, ["ns", "µs", "ms", "s"]) },
  { name: "Data size", of: (s) => s.bytesOutPerSecond, show: (value) => `${bytes(value)}/s` },
  { name: "Queue", of: (s) => s.queue, show: (value) => number(value) },
  { name: "State", of: (s) => s.stateBytes, show: bytes },
];

export const highest = (measure: Measure, statuses: Record<string, Status>) => Math.max(0, ...Object.values(statuses).map(measure.of));
