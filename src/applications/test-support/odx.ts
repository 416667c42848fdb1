const later = "LogicalBinding()";

/** The orchestration `Acme.<name>`, with the ports `In` and `Out` and the message `input`. */
export function odx({
  name = "Flow",
  types = "",
  inBinding = later,
  outBinding = later,
  declarations = "",
  body = "activate receive (In.Take, input); send (Out.Take, input);",
} = {}): string {
  return `module Acme {
    internal porttype ${name}Port { oneway Take { System.Xml.XmlDocument }; };
    ${types}
    internal service ${name} {
      [Microsoft.XLANGs.BaseTypes.${inBinding}] port implements ${name}Port In;
      [Microsoft.XLANGs.BaseTypes.${outBinding}] port uses ${name}Port Out;
      message System.Xml.XmlDocument input;
      ${declarations}
      body () { ${body} }
    }
  }`;
}
