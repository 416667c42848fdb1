import { Table } from "../runtime/collections.ts";
import { badArgument, DotNetException } from "../runtime/exceptions.ts";
import type { Members, TypeDefinition } from "../types/definition.ts";
import { optional } from "./members.ts";

type Text = string | null;

// By base class. After a colon is the message of one that is made without any.
const families: Readonly<Record<string, readonly string[]>> = {
  Exception: ["SystemException:System error.", "ApplicationException:Error in the application."],
  SystemException: [
    "ArgumentException:Value does not fall within the expected range.",
    "ArithmeticException:Overflow or underflow in the arithmetic operation.",
    "FormatException:One of the identified items was in an invalid format.",
    "IndexOutOfRangeException:Index was outside the bounds of the array.",
    "InvalidCastException:Specified cast is not valid.",
    "InvalidOperationException:Operation is not valid due to the current state of the object.",
    "NotImplementedException:The method or operation is not implemented.",
    "NotSupportedException:Specified method is not supported.",
    "NullReferenceException:Object reference not set to an instance of an object.",
    "TimeoutException:The operation has timed out.",
    "Collections.Generic.KeyNotFoundException:The given key was not present in the dictionary.",
    "IO.IOException:I/O error occurred.",
    "OutOfMemoryException",
    "StackOverflowException",
    "TypeInitializationException",
    "UnauthorizedAccessException",
    "TimeZoneNotFoundException",
    "Xml.XmlException",
    "Xml.XPath.XPathException",
    "Xml.Xsl.XsltException",
    "IO.InvalidDataException",
    "Resources.MissingManifestResourceException",
    "Runtime.InteropServices.COMException",
    "Threading.ThreadAbortException",
    "Xml.Schema.XmlSchemaException",
    "Configuration.ConfigurationErrorsException",
    "Security.SecurityException",
    "Runtime.Serialization.SerializationException",
    "Data.DataException",
    "Data.DBConcurrencyException",
    "Data.Common.DbException",
    "Data.SqlTypes.SqlNullValueException",
  ],
  DbException: ["Data.SqlClient.SqlException"],
  ArgumentException: [
    "ArgumentNullException:Value cannot be null.",
    "ArgumentOutOfRangeException:Specified argument was out of the range of valid values.",
    "Globalization.CultureNotFoundException",
  ],
  ArithmeticException: [
    "OverflowException:Arithmetic operation resulted in an overflow.",
    "DivideByZeroException:Attempted to divide by zero.",
  ],
  FormatException: ["UriFormatException"],
  InvalidOperationException: ["ObjectDisposedException", "Net.WebException"],
  IOException: ["IO.FileNotFoundException", "IO.DirectoryNotFoundException", "IO.EndOfStreamException"],
};

function constructors(name: string, usual = `Exception of type '${name}' was thrown.`): Members {
  const plain = optional(
    "new",
    [],
    ["string message", "Exception innerException"],
    (message: Text = null, inner = null) => new DotNetException(name, message ?? usual, inner),
  );
  if (name === "System.ArgumentException") {
    return {
      ...plain,
      "new(string message, string paramName)": (message: Text, parameter: Text) =>
        badArgument(message ?? usual, parameter),
    };
  }
  if (!name.startsWith("System.Argument")) return plain;
  return {
    "new()": plain["new()"]!,
    "new(string message, Exception innerException)": plain["new()"]!,
    ...optional("new", ["string paramName"], ["string message"], (parameter: Text, message: Text = null) =>
      badArgument(message ?? usual, parameter, name),
    ),
    "new(string paramName, object actualValue, string message)": (parameter: Text, _: unknown, message: Text) =>
      badArgument(message ?? usual, parameter, name),
  };
}

export function exceptionType(name: string, base: string, usualMessage?: string): TypeDefinition {
  return { name, supertypes: [base], class: DotNetException, members: constructors(name, usualMessage) };
}

function detail(type: string, name: string, otherwise: () => unknown = () => null): Members {
  return {
    [`${type} ${name}`]: (self: DotNetException) => (self.details[name] ??= otherwise()),
    [`set ${type} ${name}`]: (self: DotNetException, value: unknown) => (self.details[name] = value),
  };
}

const innermost = (exception: DotNetException): DotNetException =>
  exception.inner ? innermost(exception.inner) : exception;

export const exceptionTypes: readonly TypeDefinition[] = [
  {
    name: "System.Exception",
    class: DotNetException,
    members: {
      ...constructors("System.Exception"),
      "virtual string Message": ({ message, typeName, sourceType }: DotNetException) =>
        sourceType && message === `Exception of type '${typeName}' was thrown.`
          ? message.replace(typeName, sourceType.toString())
          : message,
      "Exception InnerException": (self: DotNetException) => self.inner,
      "Exception GetBaseException()": innermost,
      "string StackTrace": () => "",
      ...detail("string", "Source", () => ""),
      ...detail("string", "HelpLink"),
      ...detail("int", "HResult", () => 0x80131500 | 0),
      ...detail("IDictionary", "Data", () => new Table()),
    },
  },
  ...Object.entries(families).flatMap(([base, entries]) =>
    entries.map((entry) => {
      const [name, usual] = `System.${entry}`.split(":") as [string, string?];
      return exceptionType(name, base, usual);
    }),
  ),
  { name: "System.ArgumentException", members: detail("string", "ParamName") },
];
