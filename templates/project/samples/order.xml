<Order xmlns="urn:example:orders">
  <Id>1001</Id>
  <Quantity>2</Quantity>
  <Price>24.90</Price>
</Order>
