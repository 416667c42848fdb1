<?xml version="1.0" encoding="utf-8"?>
<Order xmlns="urn:example:orders">
  <Id>4712</Id>
  <Region>US</Region>
  <Line sku="NUT-M8" quantity="1000" price="0.05" />
  <Total>50.00</Total>
</Order>
