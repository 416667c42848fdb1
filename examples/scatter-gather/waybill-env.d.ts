// Made by `waybill types`, and kept current by `waybill dev`. Change the schemas, not this file.
import "waybill";

declare namespace EnquirySchema {
  export interface Enquiry {
    sku: string;
  }
}

declare namespace QuoteSchema {
  export interface Quote {
    supplier: string;
    price: number;
  }
}

declare module "waybill" {
  interface Messages {
    "Enquiry": EnquirySchema.Enquiry;
    "Quote": QuoteSchema.Quote;
    "Offer": import("waybill").Untyped;
  }
  interface Maps {
  }
}
