// An aggregating convoy: one instance gathers the parcels for one depot, until its van is full or an hour has passed.
import { orchestration } from "waybill";

const fullKg = 100;
const hourMs = 3_600_000;

export default orchestration(async (flow) => {
  const sameDepot = flow.correlate("Depot");
  const first = await flow.receive("Parcels", "Parcel", { initialize: sameDepot });
  const manifest = { depot: first.body.depot, parcels: [first.body.id], kg: first.body.kg };
  const departure = new Date(flow.now.getTime() + hourMs);

  while (manifest.kg < fullKg) {
    const next = await flow.receive("Parcels", "Parcel", { follow: sameDepot, timeout: departure });
    if (!next) break;
    manifest.parcels.push(next.body.id);
    manifest.kg += next.body.kg;
  }
  await flow.send("Manifests", flow.message("Manifest", manifest));
});
