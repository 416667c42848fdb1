<?xml version="1.0" encoding="utf-8"?>
<Order xmlns="urn:example:orders">
  <Id>4714</Id>
  <Region>APAC</Region>
  <Line sku="WASHER-M8" quantity="200" price="0.02" />
  <Total>4.00</Total>
</Order>
