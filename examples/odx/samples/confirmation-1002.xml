<Confirmation xmlns="urn:example:purchasing">
  <OrderNumber>PO-1002</OrderNumber>
  <Available>350</Available>
</Confirmation>
