name: scatter-gather

messages:
  Enquiry: { schema: schemas/enquiry.json }
  Quote: { schema: schemas/quote.json }
  Offer: { format: json }

receivePorts:
  Enquiries:
    twoWay: true
    locations:
      EnquiriesHttp:
        adapter: http
        route: /enquiries
        pipeline: [{ jsonDisassembler: { documents: [Enquiry] } }]

sendPorts:
  Suppliers: { dynamic: true, twoWay: true, retry: { count: 0 }, routeFailedMessages: true }
  SupplierFailures:
    filter: ErrorReport.SendPortName == "Suppliers"
    adapter: file
    folder: out/failures

orchestrations:
  BestQuote:
    file: best-quote.ts
