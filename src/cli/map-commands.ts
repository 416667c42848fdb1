import type { Command } from "commander";

export function addMapCommands(_program: Command): void {}
