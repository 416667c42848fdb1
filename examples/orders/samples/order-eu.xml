<?xml version="1.0" encoding="utf-8"?>
<Order xmlns="urn:example:orders">
  <Id>4711</Id>
  <Region>EU</Region>
  <Line sku="BOLT-M8" quantity="500" price="0.12" />
  <Total>60.00</Total>
</Order>
