import { xml } from "@codemirror/lang-xml";
import { syntaxHighlighting } from "@codemirror/language";
import { classHighlighter } from "@lezer/highlight";
import CodeMirror, { EditorView } from "@uiw/react-codemirror";
import { useMemo, type ReactNode } from "react";

export interface CodeProps {
  readonly label: string;
  readonly text: string;
  readonly onChange?: (text: string) => void;
  /** Without one it is as high as its text. */
  readonly height?: string;
  readonly maxHeight?: string;
}

const setup = {
  foldGutter: false,
  autocompletion: false,
  highlightActiveLine: false,
  highlightActiveLineGutter: false,
};

export default function LoadedCode({ label, text, onChange, height, maxHeight }: CodeProps): ReactNode {
  const isXml = /^\s*</.test(text);
  const extensions = useMemo(
    () => [
      // The content security policy lets in only the styles that carry it.
      EditorView.cspNonce.of(document.querySelector<HTMLMetaElement>("meta[property=csp-nonce]")?.nonce ?? ""),
      EditorView.contentAttributes.of({ "aria-label": label }),
      EditorView.lineWrapping,
      syntaxHighlighting(classHighlighter),
      isXml ? xml({ autoCloseTags: false }) : [],
    ],
    [label, isXml],
  );
  return (
    <CodeMirror
      className="code"
      theme="none"
      value={text}
      readOnly={!onChange}
      indentWithTab={false}
      basicSetup={{ ...setup, drawSelection: false, closeBrackets: false, syntaxHighlighting: false }}
      {...{ extensions, onChange, height, maxHeight }}
    />
  );
}
