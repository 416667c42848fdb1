<PurchaseOrder xmlns="urn:example:purchasing">
  <OrderNumber>PO-1002</OrderNumber>
  <Item>Shelf bracket</Item>
  <Quantity>500</Quantity>
</PurchaseOrder>
