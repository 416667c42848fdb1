<PurchaseOrder xmlns="urn:example:purchasing">
  <OrderNumber>PO-1001</OrderNumber>
  <Item>Pallet wrap</Item>
  <Quantity>40</Quantity>
</PurchaseOrder>
