name: approval

messages:
  Order:
    schema: schemas/order.xsd
    promote: { OrderId: /Order/Id }
  Decision:
    schema: schemas/decision.xsd
    promote: { OrderId: /Decision/OrderId }

receivePorts:
  Orders:
    locations:
      OrdersHttp: { adapter: http, route: /orders, pipeline: XMLReceive }
  Decisions:
    locations:
      DecisionsHttp: { adapter: http, route: /decisions, pipeline: XMLReceive }

sendPorts:
  ApprovalRequests: { adapter: file, folder: out/requests }
  Confirmations: { adapter: file, folder: out/confirmed }
  Rejections: { adapter: file, folder: out/rejected }

orchestrations:
  ApproveOrder:
    file: approve-order.ts
