import { count, number } from "../ui/text";
import type { View } from "./view";

const shownVariables = 1000;

/** The variables of a problem that is not a route. */
export function SolutionCard({ view: { variables, frame } }: { view: View }) {
  const names = frame.result.details?.variableNames;
  const largest = variables.reduce((most, value) => Math.max(most, Math.abs(value)), Number.MIN_VALUE);
  return (
    <section className="card solution" aria-label="Solution">
      <header>
        <div>
          <h2>Solution</h2>
          <p>
            {variables.length > shownVariables && `The first ${number(shownVariables)} of `}
            {count(variables.length, "variable")}, found by {frame.result.algorithmName}
          </p>
        </div>
      </header>
      <div className="scroll" tabIndex={0}>
        <dl className="variables">
          {variables.slice(0, shownVariables).map((value, i) => (
            <div key={i}>
              <dt>{Array.isArray(names) ? String(names[i]) : `x${i + 1}`}</dt>
              <dd>{number(value, 5)}</dd>
              <span className={value < 0 ? "bar negative" : "bar"} style={{ width: `${(100 * Math.abs(value)) / largest}%` }} />
            </div>
          ))}
        </dl>
      </div>
    </section>
  );
}
