name: process-ts
messages:
  Order:
    schema: Order.xsd
  Approval:
    schema: Approval.xsd
receivePorts:
  Orders:
    locations:
      OrdersHttp:
        adapter: http
        route: /orders
        pipeline: XMLReceive
  Approvals:
    locations:
      ApprovalsHttp:
        adapter: http
        route: /approvals
        pipeline: XMLReceive
sendPorts:
  ApprovalRequests:
    adapter: http
    url: ${SINK_URL}/approval-requests
  Confirmations:
    adapter: http
    url: ${SINK_URL}/confirmations
orchestrations:
  ApproveOrder:
    file: approve-order.ts
