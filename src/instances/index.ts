export {
  bindingOf,
  compileInstanceRoutes,
  filterOfIntake,
  followersOf,
  interfacesOf,
  type Followers,
  type Interfaces,
  type Subscribers,
} from "./instance-routes.ts";
export { snapshotOf } from "./snapshots.ts";
export { instanceConsumers, type InstanceServices } from "./running-orchestration.ts";
