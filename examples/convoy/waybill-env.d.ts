// Made by `waybill types`, and kept current by `waybill dev`. Change the schemas, not this file.
import "waybill";

declare namespace ParcelSchema {
  export interface Parcel {
    id: string;
    depot: string;
    kg: number;
  }
}

declare namespace ManifestSchema {
  export interface Manifest {
    depot: string;
    parcels: string[];
    kg: number;
  }
}

declare module "waybill" {
  interface Messages {
    "Parcel": ParcelSchema.Parcel;
    "Manifest": ManifestSchema.Manifest;
  }
  interface Maps {
  }
}
