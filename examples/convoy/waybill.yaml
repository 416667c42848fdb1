name: convoy

messages:
  Parcel:
    schema: schemas/parcel.json
    promote: { Depot: /depot }
  Manifest: { schema: schemas/manifest.json }

receivePorts:
  Parcels:
    locations:
      ParcelsHttp:
        adapter: http
        route: /parcels
        pipeline: [{ jsonDisassembler: { documents: [Parcel] } }]

sendPorts:
  Manifests: { adapter: file, folder: out/manifests, fileName: "%MessageID%.json" }

orchestrations:
  FillVan:
    file: fill-van.ts
