name: route
messages:
  Order:
    type: urn:waybill:bench#Order
    promote:
      Id: /Order/Id
      Region: /Order/Region
receivePorts:
  Orders:
    locations:
      OrdersHttp:
        adapter: http
        route: /orders
        pipeline: XMLReceive
sendPorts:
  Europe:
    filter: Region == "EU"
    adapter: http
    url: ${SINK_URL}/eu
  America:
    filter: Region == "US"
    adapter: http
    url: ${SINK_URL}/us
