name: Orders
description: Takes orders from the web shop and from partners, prices them, and bills them.

receivePorts:
  Orders:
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

orchestrations:
  Shop.FulfilOrder:
    ports:
      OrderPort: Orders
      RequestPort: ApprovalRequests
      ApprovalPort: Approvals
      InvoicePort: Billing
      WarehousePort: Warehouse
