import { memo, useMemo, useState } from "react";

import { Chart, chartBase, type Click } from "../ui/Chart";
import { capital, clock, count, duration, fixed, number, textElement } from "../ui/text";
import { usePalette } from "../ui/theme";
import type { Mark, Timeline } from "./api";
import type { Objective } from "./view";

interface Props {
  timeline?: Timeline;
  objectives: Objective[];
  /** The number of the result that is held, if one is. */
  held?: number;
  onHold: (number: number) => void;
  onRelease: () => void;
}

interface Measure {
  title: string;
  help: string;
  of: (mark: Mark) => number | undefined;
  show: (value: number) => string;
  /** What to say if no result has the measure. */
  missing?: string;
  fromZero?: boolean;
}

const lag: Measure = {
  title: "Lag",
  help: "From the time of the newest change to the first result that includes it",
  of: (mark) => mark.lag,
  show: (value) => (value > 0 ? duration(value / 1000) : "0 ms"),
  missing: "Known once changes arrive live, with the time of day.",
  fromZero: true,
};

/** The lag of data whose times are not the clock's. */
const backlog: Measure = {
  title: "Lag",
  help: "The records in the job's sources that a result does not include yet",
  of: (mark) => mark.backlog,
  show: (value) => count(value, "record"),
  fromZero: true,
};

const nearest = (values: number[], to: number) => values.reduce((best, v, i) => (Math.abs(v - to) <= Math.abs((values[best] ?? 0) - to) ? i : best), 0);

const caption = (mark?: Mark) => (mark ? (mark.time ? clock(mark.time) : `Result ${number(mark.number)}`) : "");

export function History({ timeline, objectives, held, onHold, onRelease }: Props) {
  // Under the user's hand the scale must stand still, and the thumb move at once.
  const [grip, setGrip] = useState<{ marks: Mark[]; at: number }>();
  const marks = timeline?.marks ?? [];
  const scale = grip?.marks ?? marks;
  const numbers = marks.map((mark) => mark.number);
  const at = held === undefined ? marks.length - 1 : nearest(numbers, held);

  const go = (to: Mark[], index: number) => (index === to.length - 1 ? onRelease() : onHold(to[index]?.number ?? 0));
  const last = objectives.length - 1;
  const measures: Measure[] = [
    {
      title: `Recommended ${objectives[last]?.name}`,
      help: "What the recommended point of each result costs",
      of: (mark) => mark.recommended?.[last],
      show: (value) => objectives[last]?.show(value) ?? "",
      missing: "No result has been feasible.",
    },
    {
      title: timeline?.estimated ? "Hypervolume, estimated" : "Hypervolume",
      help: "How much this front dominates, compared with the first. Higher is better.",
      of: (mark) => mark.hypervolume,
      show: (value) => `${fixed(100 * value, 1)}%`,
    },
    { title: "Changes applied", help: "All changes that a result includes", of: (mark) => mark.changes, show: number, fromZero: true },
    marks.some((mark) => mark.backlog !== undefined) && marks.every((mark) => mark.lag === undefined) ? backlog : lag,
  ];

  return (
    <section className="card history" aria-label="History">
      <div className="scrubber">
        <h2>History</h2>
        <small>{caption(scale[0])}</small>
        <input
          type="range"
          aria-label="Result shown"
          aria-valuetext={caption(marks[at])}
          min={0}
          max={Math.max(1, scale.length - 1)}
          value={scale.length < 2 ? 1 : (grip?.at ?? at)}
          disabled={scale.length < 2}
          onChange={(event) => {
            setGrip({ marks: scale, at: event.target.valueAsNumber });
            go(scale, event.target.valueAsNumber);
          }}
          onPointerUp={() => setGrip(undefined)}
          onKeyUp={() => setGrip(undefined)}
          onBlur={() => setGrip(undefined)}
        />
        <small>{caption(scale.at(-1))}</small>
      </div>
      <div className="measures">
        {measures.map((measure, i) => (
          <Trend key={i} measure={measure} marks={marks} at={at} onGo={(index) => go(marks, index)} />
        ))}
      </div>
    </section>
  );
}

interface TrendProps {
  measure: Measure;
  marks: Mark[];
  at: number;
  onGo: (index: number) => void;
}

// Fronts come more often than the timeline, and must not redraw it.
const Trend = memo(
  function Trend({ measure, marks, at, onGo }: TrendProps) {
    const palette = usePalette();
    const { option, xs, current } = useMemo(() => {
      const timed = marks.every((mark, i) => mark.time && mark.time >= (marks[i - 1]?.time ?? 0));
      const xs = marks.map((mark) => (timed ? (mark.time ?? 0) : mark.number));
      const known = marks.flatMap((mark, i) => (measure.of(mark) === undefined ? [] : [[xs[i] ?? 0, measure.of(mark) ?? 0, i] as const]));
      const current = known.findLast(([, , i]) => i <= at);
      const base = chartBase(palette);
      const tip = (items: { data: (typeof known)[number] }[]) => {
        const [, value = 0, i = 0] = items.at(-1)?.data ?? [];
        return textElement(measure.show(value), caption(marks[i]));
      };
      const option = {
        ...base,
        tooltip: { ...base.tooltip, trigger: "axis", formatter: tip, axisPointer: { lineStyle: { color: palette.ghost } } },
        grid: { left: 5, right: 5, top: 6, bottom: 5, outerBoundsMode: "none" },
        xAxis: { type: "value", show: false, min: xs[0], max: xs.at(-1) },
        yAxis: { type: "value", show: false, min: measure.fromZero ? 0 : "dataMin", max: "dataMax" },
        series: [
          {
            type: "line",
            symbol: "none",
            lineStyle: { color: palette.accent, width: 1.5 },
            areaStyle: { color: palette.accent, opacity: 0.09, origin: "start" },
            emphasis: { disabled: true },
            // The option "step" leaves the last step of the area slanted.
            data: known.flatMap((point, i) => [[point[0], ...(known[i - 1] ?? point).slice(1)], point]),
          },
          { type: "scatter", silent: true, z: 5, symbolSize: 7, itemStyle: { color: palette.text, opacity: 1 }, data: current ? [current] : [] },
        ],
      };
      return { option: known.length > 0 ? option : undefined, xs, current };
    }, [measure, marks, at, palette]);
    const onClick = ({ chart, x, y }: Click) => onGo(nearest(xs, chart.convertFromPixel("grid", [x, y])[0] ?? 0));

    return (
      <figure aria-label={measure.title}>
        <figcaption title={measure.help}>
          <span>{capital(measure.title)}</span> <strong>{current ? measure.show(current[1]) : "–"}</strong>
        </figcaption>
        <div className="plot">{option ? <Chart option={option} onClick={onClick} /> : marks.length > 0 && <p className="note">{measure.missing}</p>}</div>
      </figure>
    );
  },
  (before, after) => before.marks === after.marks && before.at === after.at,
);
