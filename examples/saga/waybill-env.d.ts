// Made by `waybill types`, and kept current by `waybill dev`. Change the schemas, not this file.
import "waybill";

declare namespace TripSchema {
  export interface Trip {
    id: string;
    legs: string[];
    price: number;
  }
}

declare namespace BookingSchema {
  export interface Booking {
    reference: string;
  }
}

declare module "waybill" {
  interface Messages {
    "Trip": TripSchema.Trip;
    "Leg": import("waybill").Untyped;
    "Booking": BookingSchema.Booking;
    "Outcome": import("waybill").Untyped;
  }
  interface Maps {
  }
}
