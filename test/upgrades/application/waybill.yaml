name: upgrade

# Nothing may expire, however old the store is when it is opened.
x-for-ever: &for-ever 18000d
x-receive: &receive { adapter: http, pipeline: XMLReceive, rememberKeysFor: *for-ever }
x-send: &send { adapter: http, retry: { count: 0 } }

tracking: { keep: *for-ever }

messages:
  Order: { schema: Order.xsd }

receivePorts:
  Orders: { locations: { OrdersHttp: { <<: *receive, route: /orders } } }
  Payments: { locations: { PaymentsHttp: { <<: *receive, route: /payments } } }

sendPorts:
  Billing:
    <<: *send
    filter: BTS.ReceivePortName == "Orders"
    url: ${PARTNER_URL}/billing
    token: ${secret:billing}
    ordered: true
  Receipts: { <<: *send, url: "${PARTNER_URL}/receipts" }
  Shipments: { <<: *send, url: "${PARTNER_URL}/shipments" }

orchestrations:
  Shop.Settle:
    ports: { OrderPort: Orders, PaymentPort: Payments, ReceiptPort: Receipts }
  Ship: { file: ship.ts }

bam:
  activities:
    Order:
      keep: *for-ever
      items: { Total: decimal, Outcome: text }
      track:
        - { receivePort: Orders, id: /Order/Id, begin: true, set: { Total: /Order/Total } }
