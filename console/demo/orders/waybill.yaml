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
