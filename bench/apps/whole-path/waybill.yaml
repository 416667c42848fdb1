name: whole-path
messages:
  Row: { schema: Row.xsd }
  Order: { schema: Orders.xsd, root: Order, promote: { OrderId: /Order/Id } }
maps:
  RowToOrder: { file: row-to-order.xsl, from: Row, to: Order }
receivePorts:
  Orders:
    maps: [RowToOrder]
    locations:
      Batches:
        adapter: file
        folder: in
        mask: "*.csv"
        pipeline: [{ flatFileDisassembler: { document: Row.xsd } }]
sendPorts:
  Invoices: { adapter: file, folder: out }
orchestrations:
  Price: { file: price.ts }
bam:
  activities:
    Order:
      items: { Customer: text, Total: integer, Terms: text }
      track:
        - { receivePort: Orders, id: OrderId, begin: true, set: { Customer: /Order/Customer, Total: /Order/Total } }
        - { sendPort: Invoices, id: OrderId, end: true }
