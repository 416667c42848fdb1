name: soak

tracking: { keep: 1m }
# Without its reserve the node goes on writing until the disk refuses, which is what is to be tried.
throttling: { freeDiskBytes: 0 }

x-receive: &receive { adapter: http, pipeline: XMLReceive, rememberKeysFor: 2m }
x-retry: &retry { count: 1000, interval: 1s }
x-send: &send { adapter: http, timeout: 3s, retry: *retry }

messages:
  Row: { schema: Row.xsd }
  Order:
    schema: Orders.xsd
    root: Order
    promote: { OrderId: /Order/Id, Customer: /Order/Customer }
  Decision:
    schema: Orders.xsd
    root: Decision
    promote: { OrderId: /Decision/Id }

maps:
  RowToOrder: { file: row-to-order.xsl, from: Row, to: Order }

receivePorts:
  Orders:
    maps: [RowToOrder]
    locations:
      OrdersHttp: { <<: *receive, route: /orders }
      OrdersFolder: { adapter: file, folder: "${SOAK_IN}", pipeline: XMLReceive }
      Batches:
        adapter: file
        folder: ${SOAK_IN}
        mask: "*.csv"
        pipeline: [{ flatFileDisassembler: { document: Row.xsd } }]
  Decisions:
    locations:
      DecisionsHttp: { <<: *receive, route: /decisions }

sendPorts:
  Warehouse:
    <<: *send
    filter: BTS.ReceivePortName == "Orders"
    url: ${SOAK_PARTNERS}/warehouse
    ordered: { by: Customer }
  Approver: { <<: *send, url: "${SOAK_PARTNERS}/approver" }
  Invoices: { adapter: file, folder: "${SOAK_OUT}", retry: *retry }

orchestrations:
  Sell: { file: sell.ts }

bam:
  activities:
    Order:
      keep: 2m
      items: { Customer: text, Total: integer, Status: text }
      track:
        - { receivePort: Orders, id: /Order/Id, begin: true, set: { Customer: /Order/Customer, Total: /Order/Total } }
        - { sendPort: Invoices, id: /Order/Id, end: true }
