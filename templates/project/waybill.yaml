# yaml-language-server: $schema=waybill.schema.json
name: orders

messages:
  Order:
    schema: schemas/order.xsd
    promote: { OrderId: /Order/Id } # what filters and correlations can see
  Answer:
    schema: schemas/answer.xsd
    promote: { OrderId: /Answer/OrderId } # and what `waybill search` finds

receivePorts:
  Orders:
    locations:
      OrdersFolder: { adapter: file, folder: in, mask: "*.xml", pipeline: XMLReceive }
      OrdersHttp: { adapter: http, route: /orders, pipeline: XMLReceive }

sendPorts:
  Answers: { adapter: file, folder: out/answers }

orchestrations:
  HandleOrder:
    file: handle-order.ts
