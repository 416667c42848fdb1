import type { ReactNode, SyntheticEvent } from "react";

/** What a form's inputs hold, by name. One that is empty or not ticked is absent. */
export type Fields = Readonly<Partial<Record<string, string>>>;

/** Takes over a form's submission from the browser. */
export function fieldsOf(event: SyntheticEvent<HTMLFormElement>): Fields {
  event.preventDefault();
  event.stopPropagation();
  const entries = [...new FormData(event.currentTarget)];
  return Object.fromEntries(
    entries.flatMap(([name, value]) => (value && typeof value === "string" ? [[name, value]] : [])),
  );
}

/** The files that have been chosen in a form, by the names of their inputs. */
export type Files = Readonly<Partial<Record<string, File>>>;

export function filesOf(form: HTMLFormElement): Files {
  const entries = [...new FormData(form)];
  return Object.fromEntries(
    entries.flatMap(([name, value]) => (value instanceof File && value.name ? [[name, value]] : [])),
  );
}

export function Field({ label, hint, children }: { label: string; hint?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="field">
      <label>
        <span>{label}</span>
        {children}
      </label>
      {hint && <small>{hint}</small>}
    </div>
  );
}

interface ChoiceProps {
  readonly name: string;
  /** With a value it is a radio button, and without one a check box. */
  readonly value?: string;
  readonly label: string;
  readonly hint?: string;
  readonly checked?: boolean;
}

export function Choice({ name, value, label, hint, checked }: ChoiceProps): ReactNode {
  return (
    <label className="choice">
      <input type={value ? "radio" : "checkbox"} name={name} value={value ?? "on"} defaultChecked={checked} />
      <span>
        {label}
        {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

export function NewPasswordField(): ReactNode {
  return (
    <Field label="New password">
      <input name="password" type="password" autoComplete="new-password" required />
    </Field>
  );
}
