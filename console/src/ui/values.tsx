import { Copy } from "lucide-react";
import { Fragment, useSyncExternalStore, type ReactNode } from "react";
import { ActionButton } from "./actions.tsx";
import { formatDuration, formatNumber, formatTime } from "./format.ts";

function everySecond(tick: () => void): () => void {
  const timer = setInterval(tick, 1_000);
  return () => clearInterval(timer);
}

/** How long ago it was or how soon it is, kept up to date, with the exact time as its tooltip. */
export function Ago({ at }: { at: string | number }): ReactNode {
  const time = new Date(at);
  const text = useSyncExternalStore(everySecond, () => {
    const ms = Date.now() - time.getTime();
    if (Math.abs(ms) < 5_000) return "just now";
    return ms > 0 ? `${formatDuration(ms)} ago` : `in ${formatDuration(-ms)}`;
  });
  return (
    <time dateTime={time.toISOString()} title={formatTime(at)}>
      {text}
    </time>
  );
}

/** A zero recedes, so that what matters in a column stands out. */
export function Count({ of }: { of: number }): ReactNode {
  return of === 0 ? <span className="faint">0</span> : formatNumber(of);
}

/** Text that a narrow column may cut, whole in its tooltip. */
export function Note({ children }: { children: string | null | undefined }): ReactNode {
  return (
    <span className="muted" title={children ?? undefined}>
      {children}
    </span>
  );
}

/** A long name such as `SendOrderTo_Billing`, which may break between its words. */
export function Breakable({ text }: { text: string }): ReactNode {
  return text.split(/(?<=[_.])|(?<=\p{Ll})(?=\p{Lu})/u).map((word, place) => (
    <Fragment key={place}>
      {place > 0 && <wbr />}
      {word}
    </Fragment>
  ));
}

export function CopyButton({ text, hint }: { text: string; hint: string }): ReactNode {
  const copy = (): Promise<string> => navigator.clipboard.writeText(text).then(() => "Copied.");
  return isSecureContext && <ActionButton icon={Copy} hint={hint} run={copy} />;
}

/** Names and their values. One that has no value is left out. */
export function Facts({ of }: { of: Iterable<readonly [name: ReactNode, value: ReactNode]> }): ReactNode {
  return (
    <dl className="facts">
      {[...of]
        .filter(([, value]) => value !== undefined && value !== null && value !== false)
        .map(([name, value], index) => (
          <Fragment key={index}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}
