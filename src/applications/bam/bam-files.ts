import { posix } from "node:path";
import {
  byName,
  checkActivity,
  checkAlert,
  checkView,
  EventStreams,
  readDefinitionXml,
  readProfile,
  ShapeTracker,
  type Alert,
  type Definitions,
  type Point,
  type Profile,
  type View,
} from "../../bam/index.ts";
import { blocks, compiledOrRefused, WaybillError, type Compiled, type Finding } from "../../base/index.ts";
import type { Orchestration } from "../../orchestrations/index.ts";
import type { ReceivePipeline, SendPipeline } from "../../pipelines/index.ts";
import type { Pipelines } from "../application.ts";
import type { Library } from "../compile/library.ts";
import { maySniff, type SniffedKind } from "../sources/sniff.ts";

const isProfileFile = (path: string): boolean => /\.btt$/i.test(path);

/** BizTalk's BAM definitions and tracking profiles in an application, and the event streams of its C#. */
export class BamFiles {
  readonly streams = new EventStreams();
  readonly #library: Library;
  readonly #sniff: (path: string) => SniffedKind | undefined;
  readonly #profiles = new Map<string, Compiled<Profile>>();
  #definitionPaths: readonly string[] | undefined;

  constructor(library: Library, sniff: (path: string) => SniffedKind | undefined) {
    this.#library = library;
    this.#sniff = sniff;
  }

  /** With those of the applications that it refers to. */
  get definitionPaths(): readonly string[] {
    const { sources } = this.#library;
    return (this.#definitionPaths ??= sources.paths().filter((path) => maySniff(path) && this.#sniff(path) === "bam"));
  }

  get profilePaths(): readonly string[] {
    return this.#library.sources.paths().filter(isProfileFile);
  }

  definitions(path: string): Compiled<Definitions> {
    return compiledOrRefused(() => {
      const value = readDefinitionXml(this.#library.sources.read(path), path);
      const findings = [
        ...value.activities.flatMap(checkActivity),
        ...value.views.flatMap((view) => checkView(view, byName(value.activities, view.activity)!)),
      ];
      const viewOf = ({ condition: { view, activity } }: Alert): View =>
        value.views.find((one) => one.name === view && one.activity === activity)!;
      if (!findings.some(blocks)) findings.push(...value.alerts.flatMap((alert) => checkAlert(alert, viewOf(alert))));
      return { value: findings.some(blocks) ? undefined : value, findings };
    });
  }

  profile(path: string): Compiled<Profile> {
    if (!this.#profiles.has(path))
      this.#profiles.set(
        path,
        compiledOrRefused(() => this.#readProfile(path)),
      );
    return this.#profiles.get(path)!;
  }

  /** The orchestration, with what its C# and the profiles on its shapes report in the results of its steps. */
  watched(orchestration: Orchestration): Orchestration {
    const points = this.profilePaths
      .flatMap((path) => this.profile(path).value?.points ?? [])
      .filter(
        ({ site }) => "shape" in site && orchestration.designedShapes?.includes(`${site.orchestration}/${site.shape}`),
      );
    const watcher = points.length > 0 ? new ShapeTracker(points, orchestration.variables ?? []) : undefined;
    if (!watcher && !orchestration.runsUserCode) return orchestration;
    const step: Orchestration["step"] = (input, given) => {
      const run = watcher ? { ...given, watcher } : given;
      return this.streams.during(run, () => orchestration.step(input, run));
    };
    return { ...orchestration, step };
  }

  /** The pipelines, with what the C# of their maps reports in their runs. */
  watchedPipelines({ receive, send }: Pipelines): Pipelines {
    const { streams } = this;
    if (!streams.isUsed) return { receive, send };
    const receiving: ReceivePipeline["receive"] = (input, run, emit) =>
      streams.during(run, () => receive.receive(input, run, emit));
    const sending: SendPipeline["send"] = (message, run) => streams.during(run, () => send.send(message, run));
    return {
      receive: receive.runsUserCode
        ? { name: receive.name, runsUserCode: true, promotes: receive.promotes, receive: receiving }
        : receive,
      send: send.runsUserCode ? { name: send.name, runsUserCode: true, send: sending } : send,
    };
  }

  /** The workbooks of the BAM add-in for Excel, as far as their paths tell, beside which no exported definition lies. */
  workbooksAmong(paths: readonly string[]): string[] {
    const exported = new Set(this.definitionPaths.map((path) => posix.dirname(path)));
    const isBam = (path: string): boolean => /(?<![a-z])(bam|Bam)(?![a-z])|BAM/.test(path);
    return paths.filter((path) => isWorkbook(path) && isBam(path) && !exported.has(posix.dirname(path)));
  }

  #readProfile(path: string): Compiled<Profile> {
    const profile = readProfile(this.#library.sources.read(path), path);
    const findings = [
      ...checkActivity(profile.activity),
      ...profile.points.flatMap((point) => this.#checkPoint(point)),
    ];
    const distinct = [...new Map(findings.map((finding) => [finding.message, finding])).values()];
    return { value: findings.some(blocks) ? undefined : profile, findings: distinct };
  }

  #checkPoint({ site, mappings, at }: Point): Finding[] {
    const { orchestrations, sources } = this.#library;
    const findings = mappings.flatMap(({ source }) =>
      source.kind === "property" && this.#library.isSensitive(source.key) ? { ...sensitive(source.key), ...at } : [],
    );
    if (!("shape" in site)) return findings;
    const outline = orchestrations.find(site.orchestration, at.file!);
    const text = outline && sources.read(outline.path).toString("latin1").replaceAll("\0", "").toLowerCase();
    const wanted = /Version=([\d.]+)/i.exec(site.assembly ?? "")?.[1];
    const { version = wanted } = (outline && sources.typeOf(outline.path)) ?? {};
    const problem = !text
      ? `The application has no orchestration ${site.orchestration}, so that reports nothing. Add its project.`
      : !text.includes(site.shape)
        ? `${site.orchestration} has no shape ${site.shape}, so that reports nothing. Map the item again.`
        : wanted !== undefined && version !== wanted
          ? `It names version ${wanted} of ${site.orchestration}, and the application has ${version}.`
          : undefined;
    if (problem)
      findings.push({ code: notDeployedCode, kind: "warning", message: problem, symbol: site.orchestration, ...at });
    return findings;
  }
}

export const notDeployedCode = "tracking-profile.not-deployed";

export function sensitive(key: string): Finding {
  const message = `${key} is sensitive, so no activity may hold it. Track another property.`;
  return { code: "bam.sensitive", kind: "invalid", message, symbol: key };
}

export function isWorkbook(path: string): boolean {
  return /\.xls[xmb]?$/i.test(path);
}

export function workbookRefusal(file: string): WaybillError {
  return new WaybillError("bam.workbook", {
    message: "Waybill does not read the BAM workbooks of Excel.",
    hint: "Use the XML that BAM > Export XML in Excel, or `bm get-defxml` on the old server, writes. Or define the activity under `bam` in waybill.yaml.",
    file,
  });
}
