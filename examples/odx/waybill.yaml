name: purchasing

receivePorts:
  Orders:
    locations:
      OrdersFolder: { adapter: file, folder: in/orders, pipeline: XMLReceive }
  Confirmations:
    locations:
      ConfirmationsFolder: { adapter: file, folder: in/confirmations, pipeline: XMLReceive }

sendPorts:
  Supplier: { adapter: file, folder: out/supplier }
  Confirmed: { adapter: file, folder: out/confirmed }
  BackOrders: { adapter: file, folder: out/back-orders }
  Overdue: { adapter: file, folder: out/overdue }

orchestrations:
  Purchasing.PlaceOrder:
    ports:
      OrderPort: Orders
      ConfirmationPort: Confirmations
      SupplierPort: Supplier
      ConfirmedPort: Confirmed
      BackOrderPort: BackOrders
      OverduePort: Overdue
