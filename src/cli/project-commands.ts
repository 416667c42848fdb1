import type { Command } from "commander";

export function addProjectCommands(_program: Command): void {}
