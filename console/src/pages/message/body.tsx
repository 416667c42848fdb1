import { ChevronLeft, ChevronRight, Download, FileX } from "lucide-react";
import { useState, type ReactNode } from "react";
import { hrefOf, useApi, type Output } from "../../api.ts";
import { bytesOf } from "../../bytes.ts";
import { indented } from "../../indent.ts";
import { Button, Card, Code, Empty, formatBytes, Loaded } from "../../ui/index.ts";

export type Part = Output<"GET /messages/:id">["parts"][number];

/** A body of any size is read a window at a time. */
const windowBytes = 64 * 1024;

export function Body({ id, held, parts }: { id: string; held: number | undefined; parts: readonly Part[] }): ReactNode {
  const [{ part, offset }, show] = useState({ part: 0, offset: 0 });
  const [isLaidOut, setLaidOut] = useState(true);
  const shown = parts[part];
  const preview = useApi("GET /messages/:id/preview", shown && { id, held, part, offset, length: windowBytes }, {
    once: true,
  });
  if (!shown)
    return (
      <Card title="Body">
        <Empty icon={FileX} title="The body was not kept">
          It is dropped once the message is done, unless its port tracks bodies or an orchestration holds it.
        </Empty>
      </Card>
    );

  const { size, contentType, charset } = shown;
  const text = preview.data && textOf(preview.data.bytes, charset);
  const laidOut = text && indented(text);
  const end = Math.min(size, offset + windowBytes);
  const range = size > windowBytes && `${formatBytes(offset)} to ${formatBytes(end)} of `;
  const actions = (
    <>
      {parts.length > 1 && (
        <select
          aria-label="Part"
          value={part}
          onChange={({ target }) => show({ part: target.selectedIndex, offset: 0 })}
        >
          {parts.map(({ name }, place) => (
            <option key={place} value={place}>
              {name}
            </option>
          ))}
        </select>
      )}
      {range && (
        <>
          <Button
            icon={ChevronLeft}
            hint="Earlier"
            disabled={offset === 0}
            onClick={() => show({ part, offset: offset - windowBytes })}
          />
          <Button
            icon={ChevronRight}
            hint="Later"
            disabled={end === size}
            onClick={() => show({ part, offset: end })}
          />
        </>
      )}
      {laidOut !== text && (
        <Button tone="quiet" onClick={() => setLaidOut(!isLaidOut)}>
          {isLaidOut ? "Show as it is" : "Indent"}
        </Button>
      )}
      <a className="button" data-tone="quiet" href={hrefOf("GET /messages/:id/body", { id, held, part })} download>
        <Download /> Download
      </a>
    </>
  );
  return (
    <Card
      title="Body"
      note={`${range || ""}${formatBytes(size)}${contentType ? ` · ${contentType}` : ""}`}
      actions={actions}
    >
      <Loaded query={preview}>
        {() =>
          text === undefined ? (
            <Empty title={`A browser cannot show text in ${charset}`}>Download the body to read it.</Empty>
          ) : (
            <Code label="Body" text={isLaidOut ? laidOut! : text} maxHeight="420px" />
          )
        }
      </Loaded>
    </Card>
  );
}

/** Undefined if a browser does not know the charset. */
function textOf(base64: string, charset: string | undefined): string | undefined {
  try {
    return new TextDecoder(charset).decode(bytesOf(base64));
  } catch {
    return undefined;
  }
}
