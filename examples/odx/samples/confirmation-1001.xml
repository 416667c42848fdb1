<Confirmation xmlns="urn:example:purchasing">
  <OrderNumber>PO-1001</OrderNumber>
  <Available>40</Available>
</Confirmation>
