interface Props<T> {
  label: string;
  options: readonly T[];
  value: T;
  onChange: (value: T) => void;
}

/** A row of buttons of which one is on. */
export function Switch<T extends string>({ label, options, value, onChange }: Props<T>) {
  return (
    <div className="switch" role="group" aria-label={label}>
      {options.map((option) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {option}
        </button>
      ))}
    </div>
  );
}
