import { Ban, Check, Snail, Trash2 } from "lucide-react";
import { useId, useState, type SubmitEvent } from "react";

import type { Send } from "./api";
import type { Road, Routes, Stop } from "./view";

/** How much longer a road takes that is slowed with one click. */
const jam = 3;

export function StopActions({ stop: { name }, next, send }: { stop: Stop; next?: Stop; send: Send }) {
  const road = next && { from: name, to: next.name, bothWays: true };
  return (
    <div className="actions foot">
      <small>
        Stop <strong>{name}</strong>
      </small>
      <button onClick={() => void send({ event: "served", stop: name }, `${name} is served`)}>
        <Check /> Served
      </button>
      <button onClick={() => void send({ event: "remove", stop: name }, `remove ${name}`)}>
        <Trash2 /> Remove
      </button>
      {road && (
        <>
          <small>
            Road to <strong>{road.to}</strong>
          </small>
          <button onClick={() => void send({ event: "slow", ...road, factor: jam }, `slow the road from ${name} to ${road.to}`)}>
            <Snail /> Slow ×{jam}
          </button>
          <button onClick={() => void send({ event: "close", ...road }, `close the road from ${name} to ${road.to}`)}>
            <Ban /> Close
          </button>
        </>
      )}
    </div>
  );
}

/** Lists a road that is affected in both directions once. */
function joinDirections(roads: Road[]) {
  const all = new Set(roads.map(([from, to]) => `${from.id} ${to.id}`));
  return roads.flatMap(([from, to]) => {
    const bothWays = all.has(`${to.id} ${from.id}`);
    return bothWays && from.id > to.id ? [] : [{ from: from.name, to: to.name, bothWays }];
  });
}

export function Roads({ routes, send }: { routes: Routes; send?: Send }) {
  const affected = [
    ...joinDirections(routes.closed).map((road) => ({ road, closed: true })),
    ...joinDirections(routes.slowed).map((road) => ({ road, closed: false })),
  ];
  return (
    <>
      <ul className="scroll roads" aria-label="Closed and slowed roads">
        {affected.map(({ road, closed }) => (
          <li key={JSON.stringify([road, closed])}>
            <span>
              {road.from} {road.bothWays ? "↔" : "→"} {road.to}
              <small className={closed ? "danger" : "warn"}>{closed ? "Closed" : "Slowed"}</small>
            </span>
            {send && (
              <button
                onClick={() =>
                  void send(closed ? { event: "reopen", ...road } : { event: "slow", ...road, factor: 1 }, `the road from ${road.from} to ${road.to} is clear`)
                }
              >
                {closed ? "Reopen" : "Clear"}
              </button>
            )}
          </li>
        ))}
        {affected.length === 0 && <li className="note">No road has been closed or slowed by an event.</li>}
      </ul>
      {send && <AnyRoad routes={routes} send={send} />}
    </>
  );
}

const fieldsOf = (event: SubmitEvent<HTMLFormElement>) => {
  event.preventDefault();
  return Object.fromEntries(new FormData(event.currentTarget, event.nativeEvent.submitter)) as Record<string, string | undefined>;
};

function AnyRoad({ routes, send }: { routes: Routes; send: Send }) {
  const names = useId();
  const onSubmit = (event: SubmitEvent<HTMLFormElement>) => {
    const { from = "", to = "", factor, bothWays, action } = fieldsOf(event);
    const road = { from, to, bothWays: !!bothWays };
    void send(action === "close" ? { event: "close", ...road } : { event: "slow", ...road, factor: Number(factor) }, `${action} the road from ${from} to ${to}`);
  };
  return (
    <form className="actions foot" aria-label="Any road" onSubmit={onSubmit}>
      <datalist id={names}>
        {[...routes.stops.values()].slice(0, 1000).map((stop) => (
          <option key={stop.id} value={stop.name} />
        ))}
      </datalist>
      <label>
        From <input name="from" list={names} required autoComplete="off" />
      </label>
      <label>
        To <input name="to" list={names} required autoComplete="off" />
      </label>
      <label>
        Slower by factor <input name="factor" type="number" min="1" step="any" defaultValue={jam} required />
      </label>
      <label className="check">
        <input name="bothWays" type="checkbox" defaultChecked /> Both ways
      </label>
      <button name="action" value="slow">
        <Snail /> Slow
      </button>
      <button name="action" value="close">
        <Ban /> Close
      </button>
    </form>
  );
}

interface AddStopProps {
  geographic: boolean;
  place?: [x: number, y: number];
  send: Send;
  onDone: () => void;
}

export function AddStop({ geographic, place, send, onDone }: AddStopProps) {
  const [sending, setSending] = useState(false);
  const onSubmit = async (event: SubmitEvent<HTMLFormElement>) => {
    const { name = "", x, y, minutes } = fieldsOf(event);
    const service = minutes ? { serviceSeconds: 60 * Number(minutes) } : {};
    setSending(true);
    if (await send({ event: "add", stop: name, latitude: Number(y), longitude: Number(x), ...service }, `add ${name}`)) onDone();
    setSending(false);
  };
  const coordinate = (name: string, label: string, limit: number, value?: number) => (
    <label key={`${name} ${value}`}>
      {geographic ? label : name}
      <input name={name} type="number" step="any" required defaultValue={value?.toFixed(5)} {...(geographic && { min: -limit, max: limit })} />
    </label>
  );
  return (
    <form className="actions add" aria-label="New stop" onSubmit={(event) => void onSubmit(event)}>
      <h2>New stop</h2>
      <p className="note">Click its place on the map, or type it. Its legs are estimated.</p>
      <label className="whole">
        Name <input name="name" required autoFocus autoComplete="off" />
      </label>
      {coordinate("y", "Latitude", 90, place?.[1])}
      {coordinate("x", "Longitude", 180, place?.[0])}
      <label className="whole">
        Minutes at the stop <input name="minutes" type="number" min="0" step="any" placeholder="0" />
      </label>
      <button className="primary" disabled={sending}>
        Add
      </button>
      <button type="button" onClick={onDone}>
        Cancel
      </button>
    </form>
  );
}
