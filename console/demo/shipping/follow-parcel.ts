import { orchestration } from "waybill";

export default orchestration(async (flow) => {
  const byParcel = flow.correlate("ParcelId");
  const parcel = await flow.receive("Parcels", "Parcel", { filter: 'Service == "Express"', initialize: byParcel });
  await flow.send("CustomerNotices", parcel, { name: "Say it is on its way" });

  let scans = 0;
  while (scans < 20) {
    const scan = await flow.receive("Scans", "Scan", { follow: byParcel, timeout: "2d" });
    if (!scan) return await flow.suspend("The carrier has not scanned the parcel for two days.");
    scans++;
    if (scan.body.Status === "Delivered") return await flow.send("CustomerNotices", scan, { name: "Say it has come" });
  }
});
