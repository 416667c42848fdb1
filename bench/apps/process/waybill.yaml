name: process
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
  Bench.ApproveOrder:
    ports:
      OrderPort: Orders
      RequestPort: ApprovalRequests
      ApprovalPort: Approvals
      ConfirmationPort: Confirmations
