name: singleton
receivePorts:
  Orders:
    locations:
      OrdersHttp: { adapter: http, route: /orders }
sendPorts:
  Relayed:
    adapter: http
    url: ${SINK_URL}/relayed
orchestrations:
  Bench.Relay:
    ports: { In: Orders, Out: Relayed }
