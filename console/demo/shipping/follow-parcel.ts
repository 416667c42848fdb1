import { orchestration } from "waybill";

export default orchestration(async (flow) => {
  const byParcel = flow.correlate("ParcelId");
  const parcel = await flow.receive("Parcels", "Parcel", { filter: 'Service == "Express"', initialize: byParcel });
  await flow.send("CustomerNotices", parcel, { name: "Say it is on its way" });

  let scans = 0;
  while (scans < 20) {
    const scan = await flow.receive("Scans", "Scan", { follow: byParcel, timeout: "2d" });
    scans++;
    if (!scan) await flow.suspend("The carrier has not scanned the parcel for two days.");
    else if (scan.body.Status === "Delivered") {
      await flow.send("CustomerNotices", scan, { name: "Say it has come" });
      break;
    }
  }
});
