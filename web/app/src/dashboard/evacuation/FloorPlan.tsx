import { useId, type KeyboardEvent } from "react";

import { number } from "../../ui/text";
import { idOf, type Building, type Passage, type Place } from "./building";

interface Props {
  building: Building;
  floor: number;
  zoom: number;
  selected?: string;
  onSelect: (id: string) => void;
}

/** The drawing's longer side, in the units that its text and strokes are sized in. */
const extent = 540;

interface Box {
  x: number;
  y: number;
  w: number;
  h: number;
}

/** Gives each place its box, with north up. All floors share the frame. */
function layOut({ places, passages }: Building, zoom: number) {
  const gaps = passages.map(({ from, to }) => Math.hypot(from.x - to.x, from.y - to.y)).filter((gap) => gap > 0);
  const usual = gaps.sort((a, b) => a - b)[Math.floor(gaps.length / 4)] ?? 10;
  const sized = places.map((p) => ({ p, w: p.exit ? 0 : p.width || 0.7 * usual, h: p.exit ? 0 : p.depth || 0.5 * usual }));
  const [left, right] = [Math.min(...sized.map(({ p, w }) => p.x - w / 2)), Math.max(...sized.map(({ p, w }) => p.x + w / 2))];
  const [bottom, top] = [Math.min(...sized.map(({ p, h }) => p.y - h / 2)), Math.max(...sized.map(({ p, h }) => p.y + h / 2))];
  const scale = (extent * zoom) / Math.max(right - left, 1.4 * (top - bottom), 1e-6);
  const boxes = new Map(sized.map(({ p, w, h }): [Place, Box] => [p, { x: (p.x - left) * scale, y: (top - p.y) * scale, w: w * scale || 14, h: h * scale || 14 }]));
  return { boxes, middle: ((top - bottom) * scale) / 2, viewBox: `-36 -28 ${(right - left) * scale + 72} ${(top - bottom) * scale + 56}` };
}

/** Where the line from a box's middle towards another leaves it. */
function edge(box: Box, towards: Box): [number, number] {
  const [dx, dy] = [towards.x - box.x, towards.y - box.y];
  const share = Math.min(box.w / 2 / Math.abs(dx), box.h / 2 / Math.abs(dy), 0.45);
  return [box.x + share * dx, box.y + share * dy];
}

export function FloorPlan({ building, floor, zoom, selected, onSelect }: Props) {
  const hatching = useId();
  const { boxes, middle, viewBox } = layOut(building, zoom);
  const most = Math.max(1, ...building.passages.flatMap((p) => p.people));
  const button = (part: Place | Passage) => ({
    role: "button",
    tabIndex: 0,
    "aria-label": part.name,
    "aria-pressed": idOf(part) === selected,
    onClick: () => onSelect(idOf(part)),
    onKeyDown: (event: KeyboardEvent) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      onSelect(idOf(part));
    },
  });

  const places = [...boxes].filter(([place]) => place.floor === floor);
  const stairs = new Map<Place, number>();
  return (
    <svg viewBox={viewBox} style={{ width: `${100 * zoom}%`, height: `${100 * zoom}%` }} role="group" aria-label="Floor plan">
      <pattern id={hatching} width="6" height="6" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
        <path d="M1 0V6" className="hatching" />
      </pattern>
      {places.map(([place, box]) => (
        <g key={place.name} transform={`translate(${box.x} ${box.y})`} className={classesOf(place)} {...button(place)}>
          <title>{place.name}</title>
          <Shape place={place} box={box} hatching={hatching} north={box.y <= middle} />
        </g>
      ))}
      {building.passages.map((passage) => {
        const { from, to } = passage;
        const [a, b] = [boxes.get(from), boxes.get(to)];
        if (!a || !b || (from.floor !== floor && to.floor !== floor)) return null;
        let ends = [edge(a, b), edge(b, a)];
        if (from.floor !== to.floor) {
          // Stairs are a stub at a corner of the room on this floor.
          const [here, box] = from.floor === floor ? [from, a] : [to, b];
          const nth = stairs.get(here) ?? 0;
          stairs.set(here, nth + 1);
          const [x, y] = [box.x + box.w / 2 - 16 - 14 * nth, box.y - box.h / 2 + 6];
          const stub: [number, number][] = [
            [x, y],
            [x + 15, y - 17],
          ];
          ends = here === from ? stub : stub.reverse();
        }
        return (
          <g key={passage.name} className={passage.closed ? "passage closed" : "passage"} {...button(passage)}>
            <title>{`${passage.name}: ${number(passage.people[0] + passage.people[1])} people`}</title>
            <Flow passage={passage} ends={ends} most={most} />
          </g>
        );
      })}
    </svg>
  );
}

const classesOf = (place: Place) =>
  [place.exit ? "exit" : "room", ...(["fire", "trapped", "closed"] as const).filter((state) => place[state])].join(" ");

function Shape({ place, box: { w, h }, hatching, north }: { place: Place; box: Box; hatching: string; north: boolean }) {
  const frame = { x: -w / 2, y: -h / 2, width: w, height: h, rx: place.exit ? 7 : 4 };
  if (place.exit) {
    return (
      <>
        <rect {...frame} className="outline" />
        <text y={north ? -12 : 20}>{place.name}</text>
      </>
    );
  }
  const letters = Math.floor(w / 5.6);
  const name = place.name.length > letters ? `${place.name.slice(0, letters - 1)}…` : place.name;
  const state = place.fire ? " · fire" : place.unknown ? " · ?" : "";
  return (
    <>
      <rect {...frame} className="outline" />
      <rect {...frame} className="hazard" opacity={place.hazard && 0.08 + 0.5 * place.hazard} />
      {place.unknown && <rect {...frame} fill={`url(#${hatching})`} />}
      {letters >= 4 && h >= 12 && <text y={h >= 24 ? -1.5 : 3.5}>{name}</text>}
      {letters >= 4 && h >= 24 && <text y={10} className="people">{`${number(place.occupants)}${state}`}</text>}
    </>
  );
}

function Flow({ passage, ends: [[x1, y1] = [0, 0], [x2, y2] = [0, 0]], most }: { passage: Passage; ends: [number, number][]; most: number }) {
  const length = Math.hypot(x2 - x1, y2 - y1);
  const both = passage.people.every((people) => people > 0);
  return (
    <g transform={`translate(${(x1 + x2) / 2} ${(y1 + y2) / 2}) rotate(${(Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI})`}>
      <rect className="outline" x={-length / 2 - 3} y={-9} width={length + 6} height={18} rx={4} />
      <path className="way" d={passage.closed ? "M-5-5L5 5M-5 5L5-5" : `M${-length / 2} 0H${length / 2}`} />
      {passage.people.map((people, back) => {
        const [half, tip] = [0.6 + 3.4 * Math.sqrt(people / most), length / 2 + 2];
        const neck = tip - Math.min(5 + half, length + 2);
        return (
          people > 0 && (
            <path
              key={back}
              className="flow"
              transform={`rotate(${180 * back}) translate(0 ${both ? 5 : 0})`}
              d={`M${-tip} ${-half}H${neck}v-3L${tip} 0L${neck} ${half + 3}v-3H${-tip}z`}
            />
          )
        );
      })}
    </g>
  );
}
