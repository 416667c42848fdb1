name: batch
messages:
  Row:
    schema: Row.xsd
    promote:
      Region: /Row/Order/Region
receivePorts:
  Orders:
    locations:
      OrdersFolder:
        adapter: file
        folder: in
        mask: "*.csv"
        pipeline:
          - flatFileDisassembler: { document: Row.xsd }
sendPorts:
  Europe:
    filter: Region == "EU"
    adapter: http
    url: ${SINK_URL}/eu
  America:
    filter: Region == "US"
    adapter: http
    url: ${SINK_URL}/us
