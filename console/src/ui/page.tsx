import { Link, type LinkProps } from "@tanstack/react-router";
import { ChevronRight } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import type { Tone } from "./badges.tsx";

interface PageProps {
  readonly title: string;
  /** The pages above it. */
  readonly trail?: readonly (LinkProps & { readonly title: string })[];
  /** Stands beside the title. */
  readonly status?: ReactNode;
  readonly actions?: ReactNode;
  readonly tabs?: ReactNode;
  /** The children take the whole page, with no margin, as a diagram does. */
  readonly fills?: boolean;
  readonly children: ReactNode;
}

export function Page({ title, trail = [], status, actions, tabs, fills, children }: PageProps): ReactNode {
  return (
    <>
      <title>{`${title} · Waybill`}</title>
      <header className="page-header">
        {trail.map(({ title: above, ...link }) => (
          <Fragment key={above}>
            <Link {...link}>{above}</Link>
            <ChevronRight />
          </Fragment>
        ))}
        <h1 className="clipped">{title}</h1>
        {status}
        <div className="actions">{actions}</div>
      </header>
      {tabs}
      <div className={fills ? "page-body filled" : "page-body"}>{children}</div>
    </>
  );
}

interface CardProps {
  readonly title?: string;
  readonly note?: ReactNode;
  readonly actions?: ReactNode;
  /** With a margin around the children. A table needs none. */
  readonly padded?: boolean;
  readonly children: ReactNode;
}

export function Card({ title, note, actions, padded, children }: CardProps): ReactNode {
  return (
    <section className="card" aria-label={title}>
      {title && (
        <header>
          <h2>{title}</h2>
          <span className="faint clipped">{note}</span>
          <div className="actions">{actions}</div>
        </header>
      )}
      {padded ? <div className="padded stack">{children}</div> : children}
    </section>
  );
}

/** Side by side where there is room. `shares` is a grid template, such as `2fr 1fr`. */
export function Columns({ shares = "1fr 1fr", children }: { shares?: string; children: ReactNode }): ReactNode {
  return (
    <div className="columns" style={{ gridTemplateColumns: shares }}>
      {children}
    </div>
  );
}

export function Stats({ children }: { children: ReactNode }): ReactNode {
  return <div className="stats">{children}</div>;
}

interface StatProps {
  readonly label: string;
  readonly value: ReactNode;
  readonly unit?: string;
  readonly note?: ReactNode;
  readonly tone?: Tone | undefined;
  readonly link?: LinkProps;
}

export function Stat({ label, value, unit, note, tone, link }: StatProps): ReactNode {
  const content = (
    <>
      <span className="muted">{label}</span>
      <strong data-tone={tone}>
        {value} <small>{unit}</small>
      </strong>
      <span className="faint clipped">{note}</span>
    </>
  );
  return link ? (
    <Link {...link} className="stat">
      {content}
    </Link>
  ) : (
    <div className="stat">{content}</div>
  );
}
