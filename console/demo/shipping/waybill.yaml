name: Shipping
description: Books parcels with carriers, and follows each express parcel to the door.

messages:
  Parcel:
    type: urn:shop:shipping#Parcel
    promote:
      ParcelId: /Parcel/Id
      Carrier: /Parcel/Carrier
      Service: /Parcel/Service
  Scan:
    type: urn:shop:shipping#Scan
    promote:
      ParcelId: /Scan/ParcelId

receivePorts:
  Parcels:
    locations:
      PackingStations: { adapter: http, route: /parcels, pipeline: XMLReceive }
      DepotDrop: { adapter: file, folder: in, mask: "*.xml", pipeline: XMLReceive }
  Scans:
    locations:
      CarrierScans: { adapter: http, route: /scans, pipeline: XMLReceive }

sendPorts:
  RoadFreight:
    filter: BTS.ReceivePortName == "Parcels" and Carrier == "Road"
    adapter: http
    url: ${PARTNER_URL}/road
    retry: { count: 0 }
  AirFreight:
    filter: BTS.ReceivePortName == "Parcels" and Carrier == "Air"
    adapter: http
    url: ${PARTNER_URL}/air
  CustomerNotices: { adapter: http, url: "${PARTNER_URL}/notices" }

orchestrations:
  FollowParcel:
    file: follow-parcel.ts
