import { expect, test } from "vitest";
import { bindingsText, receivePort, sendPort, transport } from "../src/applications/test-support/bindings.ts";
import { load } from "../src/applications/test-support/loading.ts";
import { builtInAdapters, adapterForTransportType, translateBinding } from "../src/adapters/index.ts";
import { customProps } from "./support/soap.ts";

function translate(direction, type, options) {
  const adapter = adapterForTransportType(builtInAdapters, type, options.BindingType);
  const { settings, problems } = translateBinding(adapter[direction], "https://h/a.svc", Object.entries(options), type);
  return { settings: adapter[direction].settings.parse(settings), named: problems.map(({ symbol }) => symbol) };
}

const custom = (BindingType, xml) => ({ BindingType, BindingConfiguration: `<binding name="b" ${xml}</binding>` });

test.each([
  [
    "WCF-BasicHttp",
    {
      SendTimeout: "00:02:30",
      MaxReceivedMessageSize: 65_536,
      StaticAction: "urn:a",
      ProxyToUse: "None",
      ProxyAddress: "http://p",
    },
    { timeout: 150_000, maxReplySize: 65_536, action: "urn:a", soapVersion: "1.1", propagateFaults: true },
  ],
  [
    "WCF-WSHttp",
    {
      SecurityMode: "TransportWithMessageCredential",
      MessageClientCredentialType: "UserName",
      EstablishSecurityContext: false,
      UserName: "ann",
    },
    { soapVersion: "1.2", addressing: "1.0", usernameToken: "text", user: "ann" },
  ],
  [
    "WCF-Custom",
    {
      ...custom(
        "basicHttpBinding",
        'sendTimeout="1.00:00:00"><security mode="Transport"><transport clientCredentialType="Basic"/></security>',
      ),
      UserName: "ann",
      StaticAction: '<BtsActionMapping><Operation Name="Place" Action="urn:p"/></BtsActionMapping>',
      InboundBodyLocation: "UseBodyPath",
      InboundBodyPathExpression: "/*/*",
      InboundNodeEncoding: "Base64",
      OutboundBodyLocation: "UseTemplate",
    },
    {
      timeout: 86_400_000,
      user: "ann",
      actions: { Place: "urn:p" },
      bodyPath: "/*/*",
      bodyEncoding: "base64",
      template: expect.stringContaining("base64"),
    },
  ],
  [
    "WCF-Custom",
    custom("customBinding", '><textMessageEncoding messageVersion="Soap11WSAddressingAugust2004"/><httpsTransport/>'),
    { soapVersion: "1.1", addressing: "2004" },
  ],
  [
    "SOAP",
    { UseSoap12: true, MethodName: "Check", TypeName: "Shop.Web.Stock" },
    { soapVersion: "1.2", wrapped: true, operation: "Check", service: "Stock" },
  ],
  [
    "WCF-WebHttp",
    {
      HttpMethodAndUrl: '<BtsHttpUrlMapping><Operation Method="GET" Url="/{id}"/></BtsHttpUrlMapping>',
      VariablePropertyMapping:
        '<BtsVariablePropertyMapping><Variable Name="ID" PropertyName="Id" PropertyNamespace="urn:p"/></BtsVariablePropertyMapping>',
      HttpHeaders: "Content-Type:application/json \r\nAccept: text/xml",
      ProxyToUse: "UserSpecified",
      ProxyAddress: "http://p:8888/",
    },
    {
      operations: [{ name: "", method: "GET", path: "/{id}" }],
      variables: { ID: "urn:p#Id" },
      contentType: "application/json",
      headers: { Accept: "text/xml" },
      proxy: { url: "http://p:8888/" },
    },
  ],
])("ADP-19 to ADP-23 reads a %s send port (%#)", (type, options, settings) => {
  expect(translate("send", type, options)).toMatchObject({ settings, named: [] });
});

test.each([
  ["WCF-WSHttp", {}, ["SecurityMode"]],
  ["WCF-BasicHttp", { MessageEncoding: "Mtom", Novel: "1" }, ["MessageEncoding", "Novel"]],
  [
    "WCF-BasicHttp",
    { SecurityMode: "Transport", TransportClientCredentialType: "Windows" },
    ["TransportClientCredentialType"],
  ],
  [
    "WCF-Custom",
    custom("wsHttpBinding", 'novel="1"><security mode="None"/><reliableSession enabled="true"/>'),
    ["reliableSession", "BindingConfiguration/@novel"],
  ],
  [
    "WCF-Custom",
    custom(
      "customBinding",
      '><security authenticationMode="MutualCertificate"/><binaryMessageEncoding/><httpTransport/>',
    ),
    ["authenticationMode", "BindingConfiguration/binaryMessageEncoding"],
  ],
  [
    "WCF-WebHttp",
    { EndpointBehaviorConfiguration: '<behavior name="b"><signer/></behavior>' },
    ["EndpointBehaviorConfiguration/signer"],
  ],
])("names what a %s port needs and Waybill lacks (%#)", (type, options, named) => {
  expect(translate("send", type, options).named).toEqual(named);
});

test("a transport that is not HTTP is named with its binding", async () => {
  const port = transport({
    type: "WCF-Custom",
    address: "net.tcp://h/a",
    options: customProps({ BindingType: "netTcpBinding" }),
  });
  const { problems } = await load({ "bindings.xml": bindingsText({ sendPorts: [sendPort("Out", port)] }) });
  expect(problems).toEqual([expect.stringContaining("The WCF-Custom (netTcpBinding) adapter is not supported")]);
});

test("a location that was secured does not run open, until an overlay says how it is secured", async () => {
  const options = customProps({ SecurityMode: "Transport", TransportClientCredentialType: "Basic" });
  const location = `<Enable>true</Enable><ReceiveLocationTransportTypeData><![CDATA[<CustomProps>${options}</CustomProps>]]></ReceiveLocationTransportTypeData>`;
  const files = {
    "bindings.xml": bindingsText({
      receivePorts: [receivePort("In", { type: "WCF-BasicHttp", address: "/a.svc", location })],
    }),
  };
  expect((await load(files)).problems).toEqual([
    expect.stringContaining("Set tls"),
    expect.stringContaining("Set users"),
  ]);
  const overlay = "receivePorts: { In: { locations: { InLocation: { tls: null, users: { ann: pw } } } } }";
  expect((await load({ ...files, "waybill.yaml": overlay })).problems).toEqual([]);
});

test.each([
  ["adapter: soap, url: 'http://h', bodyPath: '/a['", "bodyPath"],
  ["adapter: soap, url: 'http://h', template: <a/>", "bts-msg-body"],
  ["adapter: soap, url: 'http://h', wsdl: none.wsdl", "There is no file none.wsdl"],
  ["adapter: soap, url: 'http://h', wrapped: true", "No WSDL in the application"],
  ["adapter: rest, url: 'http://h', path: '/{a'", "starts a variable"],
  ["adapter: rest, url: 'http://h/{a}'", "Write variables in path"],
])("%s is refused as the application loads", async (settings, text) => {
  expect((await load(`sendPorts: { Out: { ${settings} } }`)).problems).toEqual([expect.stringContaining(text)]);
});
