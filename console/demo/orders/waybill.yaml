name: Orders
description: Takes orders from the web shop and from partners, prices them, and bills them.

receivePorts:
  Orders:
    trackBodies: true
    locations:
      WebShop: { adapter: http, route: /orders, pipeline: XMLReceive }
      PartnerDrop: { adapter: file, folder: in, mask: "*.xml", pipeline: XMLReceive }
  Approvals:
    locations:
      ApprovalPortal: { adapter: http, route: /approvals, pipeline: XMLReceive }

sendPorts:
  ApprovalRequests: { adapter: http, url: "${PARTNER_URL}/approval-requests" }
  Billing: { adapter: http, url: "${PARTNER_URL}/invoices", retry: { count: 1, interval: 200ms } }
  Warehouse: { adapter: http, url: "${PARTNER_URL}/pick-lists" }
  ExportArchive:
    filter: BTS.ReceivePortName == "Orders" and Region != "EU"
    adapter: file
    folder: out/exports
  OnCall: { adapter: http, url: "${PARTNER_URL}/on-call" }

alerts:
  Suspended work:
    suspended: {}
    notify: OnCall
  Billing falls behind:
    description: Invoices must reach Billing before the nightly run.
    backlog: { at: Billing, atLeast: 100, olderThan: 5m }
    notify: OnCall
  Web shop is silent:
    silence: { at: WebShop, for: 30m, schedule: { from: "07:00", to: "22:00", timeZone: Europe/Amsterdam } }
    notify: OnCall
  A folder is not polled:
    noPolls: { for: 10m }

orchestrations:
  Shop.FulfilOrder:
    ports:
      OrderPort: Orders
      RequestPort: ApprovalRequests
      ApprovalPort: Approvals
      InvoicePort: Billing
      WarehousePort: Warehouse

bam:
  activities:
    Order:
      items:
        Number: text
        Customer: text
        Region: text
        Total: decimal
        Received: milestone
        ApprovalAsked: milestone
        Approved: milestone
        Billed: milestone
      keys: [Number, Customer]
      track:
        - receivePort: Orders
          id: OrderId
          begin: true
          set: { Number: OrderId, Customer: /Order/Customer/Name, Region: Region, Total: /Order/Total, Received: now }
        - { sendPort: ApprovalRequests, id: /Order/Id, set: { ApprovalAsked: now } }
        - { receivePort: Approvals, id: OrderId, set: { Approved: now } }
        - { sendPort: Billing, id: /Invoice/OrderId, set: { Billed: now }, end: true }
  views:
    Sales:
      activity: Order
      roles: [operator, reader]
      party: Customer
      columns:
        Customer: Customer
        Region: Region
        Total: Total
        Received: Received
        ApprovalAsked: ApprovalAsked
        Approved: Approved
        Billed: Billed
        ToBill: { from: Received, to: Billed, unit: minute }
      measures:
        { Orders: count, Revenue: { sum: Total }, Largest: { maximum: Total }, Time to bill: { average: ToBill } }
      dimensions:
        Stage:
          { progress: { Received: Received, Awaiting approval: ApprovalAsked, Approved: Approved, Billed: Billed } }
        Buyer: { data: [Region, Customer] }
        Time: { time: Received, levels: [month, day, hour] }
        Size:
          { range: Total, ranges: { Small: { to: 1000 }, Medium: { from: 1000, to: 10000 }, Large: { from: 10000 } } }
