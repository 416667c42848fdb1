name: shop

receivePorts:
  Customer:
    twoWay: true
    locations:
      ShopService: { adapter: soap, route: /shop, wsdl: shop.wsdl }

sendPorts:
  Warehouse:
    twoWay: true
    adapter: soap
    url: ${WAREHOUSE_URL:-http://127.0.0.1:8081/warehouse}

orchestrations:
  Sell:
    file: sell.bpel
