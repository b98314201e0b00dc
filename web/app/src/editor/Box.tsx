import { Handle, Position, useConnection, useUpdateNodeInternals, type Node, type NodeProps } from "@xyflow/react";
import { CircleAlert } from "lucide-react";
import { useEffect, useRef, type CSSProperties } from "react";

import { capital, compact } from "../ui/text";
import { own, type Ports, type Transform } from "./api";
import { find, obstacle } from "./graph";
import { highest, rate, type Measure } from "./measures";
import { sentence, store, typeOf, useStatus, useStore } from "./store";
import { TypeIcon } from "./TypeIcon";

export type BoxNode = Node<{ transform: Transform; ports: Ports; heat?: Measure }, "box">;

// React Flow puts ids into CSS selectors, where users' quotes would not stay text.
export const encode = (text: string) => `_${encodeURIComponent(text)}`;
export const decode = (id?: string | null) => decodeURIComponent(id?.slice(1) ?? "");

function brief(value: unknown): string {
  if (Array.isArray(value)) return value.map(brief).join(", ");
  if (typeof value !== "object" || !value) return String(value);
  const { type, name } = value as Record<string, unknown>;
  return typeof (type ?? name) === "string" ? String(type ?? name) : Object.entries(value).map(([key, item]) => `${key}: ${brief(item)}`).join(", ");
}

/** The first setting that is given, which for most types says what the transform does. */
function gist({ type, config }: Transform): string {
  const field = typeOf(type)?.fields.find(({ name, secret }) => !secret && own(config, name) !== undefined);
  const value = field && config[field.name];
  return !field ? "" : typeof value === "number" || typeof value === "boolean" ? `${field.name}: ${value}` : brief(value);
}

/** A transform on the canvas. */
export function Box({ id, data: { transform, ports, heat } }: NodeProps<BoxNode>) {
  const status = useStatus(transform.id);
  const rates = useStore((s) => s.rates.get(transform.id));
  const most = useStore((s) => (heat ? highest(heat, s.state.transforms) : 0));
  const fault = useStore((s) => s.document.faults.find((f) => f.id === transform.id));
  const unfit = useConnection(({ fromHandle: start }) => {
    const from = start?.type === "source" && start.nodeId !== id && find(store.graph, decode(start.nodeId));
    return !!from && obstacle(store.graph, { from, output: decode(start.id) }, transform) !== undefined;
  });
  const measureAgain = useUpdateNodeInternals();
  const shape = JSON.stringify(ports);
  // At first all boxes are measured together, which fitting them into sight relies on.
  const measured = useRef(shape);
  useEffect(() => {
    if (measured.current !== shape) measureAgain(id);
    measured.current = shape;
  }, [id, shape, measureAgain]);

  const lifecycle = status?.lifecycle ?? "created";
  const trouble = status?.error ?? (fault && [fault.field, fault.message].filter(Boolean).join(": ")) ?? status?.hint;
  const measure = heat ?? rate;
  const inputs = Math.abs(ports.inputs);
  const share = heat && status && most > 0 ? heat.of(status) / most : 0;
  const outlet = ({ name, flow }: Ports["outputs"][number]) => <Handle key={name} id={encode(name)} type="source" position={Position.Right} className={`port flow-${flow}`} title={`Gives ${flow}`} />;
  return (
    <div className="box" data-lifecycle={lifecycle} data-unfit={unfit} data-heat={heat && share.toFixed(2)} style={{ "--share": share } as CSSProperties}>
      <div className="box-head">
        {Array.from({ length: inputs }, (_, i) => (
          <Handle
            key={i}
            id={encode(String(i))}
            type="target"
            position={Position.Left}
            className={`port flow-${ports.takes.length === 1 ? ports.takes[0] : "any"}`}
            title={`${inputs > 1 ? `Input ${i + 1} takes` : "Takes"} ${ports.takes.join(" or ")}`}
            style={{ top: 25 + 28 * i }}
          />
        ))}
        <TypeIcon type={transform.type} />
        <div>
          <strong>{transform.name}</strong>
          <small>{transform.type}</small>
        </div>
        {ports.writes && <span className={status?.armed ? "badge armed" : "badge"}>{status?.armed ? "Armed" : "Preview"}</span>}
        {ports.outputs.filter(({ name }) => !name).map(outlet)}
      </div>
      {trouble ? (
        <p className={status?.error ? "gist danger" : "gist warn"} title={sentence(trouble)}>
          <CircleAlert /> {trouble}
        </p>
      ) : (
        <p className="gist">
          <code>{gist(transform)}</code>
        </p>
      )}
      {ports.outputs.filter(({ name }) => name).map((output) => (
        <div key={output.name} className="box-output">
          <span>{output.name}</span>
          {outlet(output)}
        </div>
      ))}
      <div className="box-foot">
        <span className="lifecycle">{capital(lifecycle)}</span>
        {status?.rejected ? <span className="warn">{compact(status.rejected)} rej.</span> : rates && !heat && <Sparkline values={rates} />}
        {rates && status && lifecycle !== "created" && <b>{lifecycle === "completed" && !heat ? compact(status.recordsIn || status.recordsOut) : measure.show(measure.of(status))}</b>}
      </div>
    </div>
  );
}

function Sparkline({ values }: { values: number[] }) {
  const most = Math.max(...values) || 1;
  return (
    <svg className="sparkline" viewBox={`0 0 ${Math.max(1, values.length - 1)} 1`} preserveAspectRatio="none" aria-hidden>
      <polyline points={values.map((value, i) => `${i},${1 - value / most}`).join(" ")} />
    </svg>
  );
}
