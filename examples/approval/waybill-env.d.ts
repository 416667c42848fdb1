// Made by `waybill types`, and kept current by `waybill dev`. Change the schemas, not this file.
import "waybill";

declare namespace OrderSchema {
  export interface Order {
    Id: string;
    Total: number;
  }
}

declare namespace DecisionSchema {
  export interface Decision {
    OrderId: string;
    Approved: boolean;
  }
}

declare module "waybill" {
  interface Messages {
    "Order": OrderSchema.Order;
    "Decision": DecisionSchema.Decision;
  }
  interface Maps {
  }
}
