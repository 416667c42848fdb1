name: orders

messages:
  Order:
    type: urn:example:orders#Order
    promote: # the fields that filters can test
      OrderId: /Order/Id
      Region: /Order/Region
      Total: { path: /Order/Total, type: number }

receivePorts:
  Orders:
    locations:
      OrdersFolder:
        adapter: file
        folder: in
        mask: "*.xml"
        pipeline: XMLReceive
      OrdersHttp:
        adapter: http
        route: /orders
        pipeline: XMLReceive

sendPorts:
  Europe:
    filter: Region == "EU"
    adapter: file
    folder: out/eu
  America:
    filter: Region == "US"
    adapter: file
    folder: out/us
  Review: # a large order goes here as well
    filter: Total >= 10000
    adapter: file
    folder: out/review
