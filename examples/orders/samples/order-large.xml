<?xml version="1.0" encoding="utf-8"?>
<Order xmlns="urn:example:orders">
  <Id>4713</Id>
  <Region>EU</Region>
  <Line sku="PRESS-40T" quantity="1" price="18500.00" />
  <Total>18500.00</Total>
</Order>
